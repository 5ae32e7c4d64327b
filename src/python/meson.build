interpreter = import('python').find_installation(pure: false)
if meson.version().version_compare('>=1.3.0')
  interpreter.extension_module('_native', 'native.c',
    dependencies: interpreter.dependency(include_type: 'system'),
    include_directories: public_include,
    install: true,
    install_tag: 'python-runtime',
    limited_api: '3.10',
    # The library's threads outlive the module, and its symbols must not meet another copy's.
    link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
    link_with: gpuvec,
    subdir: 'gpuvec',
  )
else
  error('the Python module needs Meson 1.3 or later')
endif
interpreter.install_sources('gpuvec/__init__.py', 'gpuvec/_native.pyi', 'gpuvec/py.typed', subdir: 'gpuvec')
