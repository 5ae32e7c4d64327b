sources += files(
  'compiler.c',
  'disk_cache.c',
  'generated.c',
  'helper.c',
  'module_loading.c',
  'nvrtc.c',
  'nvrtc_in_process.c',
  'nvrtc_paths.c',
  'variant_list.c',
)

# What generated kernels include.
header_files = []
header_arguments = []
foreach folder, names : {
  'scalar/math': 'activation.inc constants.h error_function.inc exponential.inc functions.inc gamma.inc inverse_trigonometric.inc large_angles.h logarithm.inc native.h polynomials.inc power.inc primitives.inc trigonometric.inc',
  'scalar': 'common_ops.inc epilogue.h float_ops.inc index_ops.h integer_ops.inc narrow_ops.h op_table.h ops.h partial.h random_ops.h reduction_table.h scan.h storage.h types.h',
  'cuda/kernels': 'access.cuh cluster.cuh column_scan.cuh columns.cuh complex_elements.cuh crossed_rows.cuh flat_map.cuh held.cuh loop.cuh parameters.h persistent_loop.cuh reduce.cuh row_part.cuh row_reduce.cuh row_scan.cuh scan.cuh scatter.cuh scatter_map.cuh shaped_elements.cuh shaped_parameters.h stencil_loop.cuh strided.cuh tile.cuh tiled_map.cuh tuning.h',
}
  foreach name : names.split()
    header_files += files('../..' / folder / name)
    header_arguments += folder / name + '=' + meson.project_source_root() / 'lib' / folder / name
  endforeach
endforeach
assert(header_files.length() <= 64, 'there are more headers than MAX_HEADERS in nvrtc.c')
kernel_headers = custom_target('kernel_headers.c',
  input: header_files,
  output: 'kernel_headers.c',
  command: embed + ['gvi_kernel_headers', '.rodata'] + header_arguments,
)

# It runs in a process of its own, so it takes no part in a build's instrumentation.
helper = executable('gpuvec-nvrtc', 'helper_main.c', 'nvrtc.c', kernel_headers,
  c_args: cc.get_supported_arguments('-fno-sanitize=all'),
  dependencies: [threads_dep, cc.find_library('dl')],
  include_directories: private_include,
  link_args: '-s',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
sources += [kernel_headers, custom_target('helper_executable.c',
  input: helper,
  output: 'helper_executable.c',
  command: embed + ['gvi_helper_executable', '.rodata', 'gpuvec-nvrtc=@INPUT@'],
)]
