# Each checks its own answer, so each is a test too.
foreach name : ['add_and_scale', 'audio_gain', 'monte_carlo_pi']
  test(name, executable(name, name + '.c', dependencies: [gpuvec_dep, math_dep]), suite: 'examples', timeout: 300)
endforeach
