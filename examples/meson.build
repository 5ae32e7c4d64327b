# Each checks its own answer, so each is a test too.
foreach name : ['add_and_scale']
  test(name, executable(name, name + '.c', dependencies: [gpuvec_dep, math_dep]), suite: 'examples', timeout: 300)
endforeach
