# Each checks its own answer, so each is a test too.
foreach name : ['adamw', 'add_and_scale', 'audio_gain', 'black_scholes', 'monte_carlo_pi', 'softmax']
  test(name, executable(name, name + '.c', dependencies: [gpuvec_dep, math_dep]), suite: 'examples', timeout: 300)
endforeach

file_statistics = executable('file_statistics', 'file_statistics.c', dependencies: gpuvec_dep)
