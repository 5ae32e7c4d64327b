<abi-corpus version='2.1' soname='libgpuvec.so.0'>
  <elf-function-symbols>
    <elf-symbol name='gv_abs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_acos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_acosh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_all' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_angle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_any' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arange' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_bool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_complex' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_const_vec' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_out' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_range' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_uint' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_arg_vec' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_argmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_argmin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_asin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_asinh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_atan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_atan2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_atanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_axpby' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_axpy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bf16_from_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bf16_to_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_and' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_invert' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_left_shift' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_or' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_right_shift' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_bitwise_xor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_cbrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_ceil' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_clip' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_clip_vec' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_compile_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_complex' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_conj' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_copysign' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_cos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_cosh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_cospi' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_device_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_device_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_device_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_div' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_dot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_download' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_download_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_dtype_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_dtype_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_set_disk_cache' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_erf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_erfc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_erfinv' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_eval' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_eval_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_exp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_exp2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_expm1' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_f16_from_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_f16_to_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_fill' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_floor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_floor_divide' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_flush' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_fma' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_fmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_fmin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_fmod' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_gelu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_gelu_tanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_get_jit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_greater' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_greater_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_hypot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_imag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_isfinite' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_isinf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_isnan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_last_bodies' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_last_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_last_launches' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_ldexp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_lerp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_lerp_vec' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_less' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_less_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_lgamma' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_linspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_list_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_log' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_log10' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_log1p' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_log2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_logaddexp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_logical_and' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_logical_not' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_logical_or' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_logical_xor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_max' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_maximum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_min' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_minimum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_mul' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_cos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_div' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_exp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_log' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_rsqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_sin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_native_tanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_negative' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_nextafter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_normal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_normcdf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_normcdfinv' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_not_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_pinned_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_pinned_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_plan_counts' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_plan_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_plan_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_pool_trim' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_positive' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_pow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_prepare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_prod' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_real' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_reciprocal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_record_begin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_record_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_relu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_remainder' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_round' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_rsqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_scale' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_set_jit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_set_log_callback' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sigmoid' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sign' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_signbit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_silu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sinh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sinpi' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_softplus' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_square' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_status_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_std' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_fusion_counts' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_create_with_priority' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_native' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_set_fusion' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_set_progress' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_stream_wrap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sub' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_sync' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_take_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_tan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_tanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_tgamma' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_timer_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_timer_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_timer_seconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_timer_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_timer_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_trunc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_uniform' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_upload' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_upload_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_var' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_create_shaped' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_data' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_dtype' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_from_dlpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_from_dlpack_shaped' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_from_host' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_length' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_permute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_reshape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_select' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_slice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_slice_axis' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_steps' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_strided' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_to_dlpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_wrap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_vec_wrap_const' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gv_where' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='../../lib/api/arguments.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='gv_dtype' naming-typedef-id='39db1e7e' id='efe09722'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GV_BOOL' value='1'/>
      <enumerator name='GV_I8' value='2'/>
      <enumerator name='GV_I16' value='3'/>
      <enumerator name='GV_I32' value='4'/>
      <enumerator name='GV_I64' value='5'/>
      <enumerator name='GV_U8' value='6'/>
      <enumerator name='GV_U16' value='7'/>
      <enumerator name='GV_U32' value='8'/>
      <enumerator name='GV_U64' value='9'/>
      <enumerator name='GV_F16' value='10'/>
      <enumerator name='GV_BF16' value='11'/>
      <enumerator name='GV_F32' value='12'/>
      <enumerator name='GV_F64' value='13'/>
      <enumerator name='GV_C64' value='14'/>
      <enumerator name='GV_C128' value='15'/>
      <enumerator name='GV_F8E4M3' value='16'/>
      <enumerator name='GV_F8E5M2' value='17'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='gv_arg' size-in-bits='256' is-struct='yes' naming-typedef-id='196c942e' visibility='default' id='4e8ac047'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='dtype' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='as' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='gv_arg' type-id='4e8ac047' id='196c942e'/>
    <typedef-decl name='gv_dtype' type-id='efe09722' id='39db1e7e'/>
    <typedef-decl name='gv_stream' type-id='0ccad905' id='706f57ae'/>
    <typedef-decl name='gv_vec' type-id='834a4d05' id='e07a5e5c'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='128' id='c1c22e6c'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='ptr' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='f' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='i' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='u' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='wide' type-id='c1c22e6c' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='e07a5e5c' const='yes' id='9dff21cc'/>
    <pointer-type-def type-id='9dff21cc' size-in-bits='64' id='9ea25d12'/>
    <pointer-type-def type-id='706f57ae' size-in-bits='64' id='1fa69d85'/>
    <pointer-type-def type-id='e07a5e5c' size-in-bits='64' id='88640025'/>
    <pointer-type-def type-id='88640025' size-in-bits='64' id='c46c179d'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gv_arg_vec' mangled-name='gv_arg_vec' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_vec'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='88640025' name='vec'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_const_vec' mangled-name='gv_arg_const_vec' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_const_vec'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_float' mangled-name='gv_arg_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_float'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='a0eb0f08' name='value'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_int' mangled-name='gv_arg_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_int'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='9da381c4' name='value'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_uint' mangled-name='gv_arg_uint' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_uint'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='9c313c2d' name='value'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_complex' mangled-name='gv_arg_complex' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_complex'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='a0eb0f08' name='real'/>
      <parameter type-id='a0eb0f08' name='imaginary'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_bool' mangled-name='gv_arg_bool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_bool'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='95e97e5e' name='value'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_out' mangled-name='gv_arg_out' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_out'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='eaa32e2f' name='host_result'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_new' mangled-name='gv_arg_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_new'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='c46c179d' name='vec'/>
      <return type-id='196c942e'/>
    </function-decl>
    <function-decl name='gv_arg_range' mangled-name='gv_arg_range' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arg_range'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='196c942e'/>
    </function-decl>
    <class-decl name='gv_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='0ccad905'/>
    <class-decl name='gv_vec' is-struct='yes' visibility='default' is-declaration-only='yes' id='834a4d05'/>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/copy.c' language='LANG_C11'>
    <enum-decl name='gv_status' naming-typedef-id='1f215a70' id='8b0cb20c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GV_OK' value='0'/>
      <enumerator name='GV_ERR_INVALID' value='1'/>
      <enumerator name='GV_ERR_TYPE' value='2'/>
      <enumerator name='GV_ERR_LENGTH' value='3'/>
      <enumerator name='GV_ERR_OVERLAP' value='4'/>
      <enumerator name='GV_ERR_SYNTAX' value='5'/>
      <enumerator name='GV_ERR_LIMIT' value='6'/>
      <enumerator name='GV_ERR_NO_MEMORY' value='7'/>
      <enumerator name='GV_ERR_NO_DEVICE' value='8'/>
      <enumerator name='GV_ERR_UNSUPPORTED' value='9'/>
      <enumerator name='GV_ERR_CANCELLED' value='10'/>
      <enumerator name='GV_ERR_DEVICE' value='11'/>
      <enumerator name='GV_ERR_INDEX' value='12'/>
    </enum-decl>
    <typedef-decl name='gv_status' type-id='8b0cb20c' id='1f215a70'/>
    <function-decl name='gv_upload' mangled-name='gv_upload' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_upload'>
      <parameter type-id='88640025' name='dst'/>
      <parameter type-id='eaa32e2f' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_upload_async' mangled-name='gv_upload_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_upload_async'>
      <parameter type-id='88640025' name='dst'/>
      <parameter type-id='eaa32e2f' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_download' mangled-name='gv_download' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_download'>
      <parameter type-id='eaa32e2f' name='dst'/>
      <parameter type-id='9ea25d12' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_download_async' mangled-name='gv_download_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_download_async'>
      <parameter type-id='eaa32e2f' name='dst'/>
      <parameter type-id='9ea25d12' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_from_host' mangled-name='gv_vec_from_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_from_host'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='b59d7dce' name='n'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_copy' mangled-name='gv_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_copy'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/device.c' language='LANG_C11'>
    <enum-decl name='gv_memory_figure' naming-typedef-id='fc6d487e' id='14b7ed22'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GV_MEMORY_TOTAL' value='1'/>
      <enumerator name='GV_MEMORY_FREE' value='2'/>
      <enumerator name='GV_MEMORY_IN_USE' value='3'/>
      <enumerator name='GV_MEMORY_POOLED' value='4'/>
      <enumerator name='GV_MEMORY_STAGING' value='5'/>
    </enum-decl>
    <array-type-def dimensions='1' type-id='95e97e5e' size-in-bits='96' id='e024279b'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <class-decl name='gv_device_props' size-in-bits='1216' is-struct='yes' naming-typedef-id='ad8c1ee9' visibility='default' id='de196dea'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='peak_bytes_per_second' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cpu_threads' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='instruction_set' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='compute_major' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='compute_minor' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='sm_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='warp_size' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_threads_per_block' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='max_threads_per_sm' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_block_size' type-id='e024279b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='max_grid_size' type-id='e024279b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='max_blocks_per_sm' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='registers_per_sm' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='shared_bytes_per_sm' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='l2_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='clock_khz' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='memory_clock_khz' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='memory_bus_bits' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='least_stream_priority' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='greatest_stream_priority' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='driver_version' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='runtime_version' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='nvrtc_version' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gv_device_props' type-id='de196dea' id='ad8c1ee9'/>
    <typedef-decl name='gv_memory_figure' type-id='14b7ed22' id='fc6d487e'/>
    <qualified-type-def type-id='ad8c1ee9' const='yes' id='b25743d9'/>
    <pointer-type-def type-id='b25743d9' size-in-bits='64' id='b25ff789'/>
    <pointer-type-def type-id='b25ff789' size-in-bits='64' id='7012d599'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='gv_version' mangled-name='gv_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_version'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gv_device_count' mangled-name='gv_device_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_device_count'>
      <parameter type-id='7292109c' name='gpus'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_device_info' mangled-name='gv_device_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_device_info'>
      <parameter type-id='95e97e5e' name='device'/>
      <parameter type-id='7012d599' name='props'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_device_memory' mangled-name='gv_device_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_device_memory'>
      <parameter type-id='95e97e5e' name='device'/>
      <parameter type-id='fc6d487e' name='figure'/>
      <parameter type-id='78c01427' name='bytes'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_pool_trim' mangled-name='gv_pool_trim' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_pool_trim'>
      <parameter type-id='95e97e5e' name='device'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/dlpack.c' language='LANG_C11'>
    <typedef-decl name='dl_tensor' type-id='9089c088' id='a85ec3e8'/>
    <typedef-decl name='intptr_t' type-id='95e97e5f' id='33dbba72'/>
    <pointer-type-def type-id='a85ec3e8' size-in-bits='64' id='d5d14e9f'/>
    <pointer-type-def type-id='d5d14e9f' size-in-bits='64' id='4d7ee6ef'/>
    <class-decl name='DLManagedTensorVersioned' is-struct='yes' visibility='default' is-declaration-only='yes' id='9089c088'/>
    <function-decl name='gv_vec_from_dlpack' mangled-name='gv_vec_from_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_from_dlpack'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='d5d14e9f' name='tensor'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_from_dlpack_shaped' mangled-name='gv_vec_from_dlpack_shaped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_from_dlpack_shaped'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='d5d14e9f' name='tensor'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_to_dlpack' mangled-name='gv_vec_to_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_to_dlpack'>
      <parameter type-id='4d7ee6ef' name='tensor'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='33dbba72' name='consumer_stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/eval.c' language='LANG_C11'>
    <qualified-type-def type-id='196c942e' const='yes' id='719ca51e'/>
    <pointer-type-def type-id='719ca51e' size-in-bits='64' id='0d9810dc'/>
    <function-decl name='gv_eval' mangled-name='gv_eval' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_eval'>
      <parameter type-id='80f4b756' name='source'/>
      <parameter type-id='0d9810dc' name='args'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_prepare' mangled-name='gv_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_prepare'>
      <parameter type-id='80f4b756' name='source'/>
      <parameter type-id='0d9810dc' name='args'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/half.c' language='LANG_C11'>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <qualified-type-def type-id='149c6638' const='yes' id='b01a5ac8'/>
    <pointer-type-def type-id='b01a5ac8' size-in-bits='64' id='1b7d11c6'/>
    <pointer-type-def type-id='a6c45d85' size-in-bits='64' id='361f7a7d'/>
    <pointer-type-def type-id='149c6638' size-in-bits='64' id='8a121f49'/>
    <function-decl name='gv_f16_from_float' mangled-name='gv_f16_from_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_f16_from_float'>
      <parameter type-id='8a121f49' name='dst'/>
      <parameter type-id='bc47ccdc' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_f16_to_float' mangled-name='gv_f16_to_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_f16_to_float'>
      <parameter type-id='361f7a7d' name='dst'/>
      <parameter type-id='1b7d11c6' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bf16_from_float' mangled-name='gv_bf16_from_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bf16_from_float'>
      <parameter type-id='8a121f49' name='dst'/>
      <parameter type-id='bc47ccdc' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bf16_to_float' mangled-name='gv_bf16_to_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bf16_to_float'>
      <parameter type-id='361f7a7d' name='dst'/>
      <parameter type-id='1b7d11c6' name='src'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/inspect.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='b59d7dce' size-in-bits='512' id='716c7f0b'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <class-decl name='gv_name' size-in-bits='128' is-struct='yes' naming-typedef-id='e9fc364d' visibility='default' id='c89ba886'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='f0981eed' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gv_shape_dtype' size-in-bits='576' is-struct='yes' naming-typedef-id='d57922e0' visibility='default' id='dc5e4d25'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dtype' type-id='39db1e7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shape' type-id='716c7f0b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gv_name' type-id='c89ba886' id='e9fc364d'/>
    <typedef-decl name='gv_shape_dtype' type-id='dc5e4d25' id='d57922e0'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <pointer-type-def type-id='e9fc364d' size-in-bits='64' id='a57a3d5c'/>
    <pointer-type-def type-id='a57a3d5c' size-in-bits='64' id='f56ec0c2'/>
    <pointer-type-def type-id='d57922e0' size-in-bits='64' id='776e20d5'/>
    <function-decl name='gv_explain' mangled-name='gv_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_explain'>
      <parameter type-id='9b23c9ad' name='text'/>
      <parameter type-id='80f4b756' name='source'/>
      <parameter type-id='0d9810dc' name='args'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='f0981eed' name='flags'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_eval_shape' mangled-name='gv_eval_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_eval_shape'>
      <parameter type-id='776e20d5' name='shapes'/>
      <parameter type-id='80f4b756' name='source'/>
      <parameter type-id='0d9810dc' name='args'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_list_names' mangled-name='gv_list_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_list_names'>
      <parameter type-id='f56ec0c2' name='names'/>
      <parameter type-id='80f4b756' name='source'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/jit.c' language='LANG_C11'>
    <enum-decl name='gv_jit_mode' naming-typedef-id='00a57011' id='1e5dd925'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GV_JIT_AUTO' value='0'/>
      <enumerator name='GV_JIT_ALWAYS' value='1'/>
      <enumerator name='GV_JIT_NEVER' value='2'/>
    </enum-decl>
    <typedef-decl name='gv_jit_mode' type-id='1e5dd925' id='00a57011'/>
    <function-decl name='gv_set_jit' mangled-name='gv_set_jit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_set_jit'>
      <parameter type-id='00a57011' name='mode'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_get_jit' mangled-name='gv_get_jit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_get_jit'>
      <return type-id='00a57011'/>
    </function-decl>
    <function-decl name='gv_set_disk_cache' mangled-name='gv_enable_disk_cache' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_enable_disk_cache'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gv_compile_count' mangled-name='gv_compile_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_compile_count'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gv_last_bodies' mangled-name='gv_last_bodies' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_last_bodies'>
      <return type-id='f0981eed'/>
    </function-decl>
    <function-decl name='gv_last_launches' mangled-name='gv_last_launches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_last_launches'>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/ops.c' language='LANG_C11'>
    <function-decl name='gv_abs' mangled-name='gv_abs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_abs'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_acos' mangled-name='gv_acos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_acos'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_acosh' mangled-name='gv_acosh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_acosh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_add' mangled-name='gv_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_add'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_asin' mangled-name='gv_asin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_asin'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_asinh' mangled-name='gv_asinh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_asinh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_atan' mangled-name='gv_atan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_atan'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_atan2' mangled-name='gv_atan2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_atan2'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_atanh' mangled-name='gv_atanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_atanh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_and' mangled-name='gv_bitwise_and' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_and'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_invert' mangled-name='gv_bitwise_invert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_invert'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_left_shift' mangled-name='gv_bitwise_left_shift' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_left_shift'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_or' mangled-name='gv_bitwise_or' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_or'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_right_shift' mangled-name='gv_bitwise_right_shift' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_right_shift'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_bitwise_xor' mangled-name='gv_bitwise_xor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_bitwise_xor'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_cbrt' mangled-name='gv_cbrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_cbrt'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_ceil' mangled-name='gv_ceil' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_ceil'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_copysign' mangled-name='gv_copysign' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_copysign'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_cos' mangled-name='gv_cos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_cos'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_cosh' mangled-name='gv_cosh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_cosh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_cospi' mangled-name='gv_cospi' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_cospi'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_div' mangled-name='gv_div' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_div'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_equal' mangled-name='gv_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_equal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_erf' mangled-name='gv_erf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_erf'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_erfc' mangled-name='gv_erfc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_erfc'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_erfinv' mangled-name='gv_erfinv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_erfinv'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_exp' mangled-name='gv_exp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_exp'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_exp2' mangled-name='gv_exp2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_exp2'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_expm1' mangled-name='gv_expm1' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_expm1'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_floor' mangled-name='gv_floor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_floor'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_floor_divide' mangled-name='gv_floor_divide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_floor_divide'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_fmax' mangled-name='gv_fmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_fmax'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_fmin' mangled-name='gv_fmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_fmin'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_fmod' mangled-name='gv_fmod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_fmod'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_gelu' mangled-name='gv_gelu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_gelu'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_gelu_tanh' mangled-name='gv_gelu_tanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_gelu_tanh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_greater' mangled-name='gv_greater' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_greater'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_greater_equal' mangled-name='gv_greater_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_greater_equal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_hypot' mangled-name='gv_hypot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_hypot'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_isfinite' mangled-name='gv_isfinite' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_isfinite'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_isinf' mangled-name='gv_isinf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_isinf'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_isnan' mangled-name='gv_isnan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_isnan'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_less' mangled-name='gv_less' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_less'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_less_equal' mangled-name='gv_less_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_less_equal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_lgamma' mangled-name='gv_lgamma' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_lgamma'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_log' mangled-name='gv_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_log'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_log10' mangled-name='gv_log10' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_log10'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_log1p' mangled-name='gv_log1p' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_log1p'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_log2' mangled-name='gv_log2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_log2'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_logaddexp' mangled-name='gv_logaddexp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_logaddexp'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_logical_and' mangled-name='gv_logical_and' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_logical_and'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_logical_not' mangled-name='gv_logical_not' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_logical_not'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_logical_or' mangled-name='gv_logical_or' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_logical_or'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_logical_xor' mangled-name='gv_logical_xor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_logical_xor'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_maximum' mangled-name='gv_maximum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_maximum'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_minimum' mangled-name='gv_minimum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_minimum'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_mul' mangled-name='gv_mul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_mul'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_cos' mangled-name='gv_native_cos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_cos'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_div' mangled-name='gv_native_div' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_div'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_exp' mangled-name='gv_native_exp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_exp'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_log' mangled-name='gv_native_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_log'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_rsqrt' mangled-name='gv_native_rsqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_rsqrt'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_sin' mangled-name='gv_native_sin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_sin'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_native_tanh' mangled-name='gv_native_tanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_native_tanh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_negative' mangled-name='gv_negative' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_negative'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_nextafter' mangled-name='gv_nextafter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_nextafter'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_normcdf' mangled-name='gv_normcdf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_normcdf'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_normcdfinv' mangled-name='gv_normcdfinv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_normcdfinv'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_not_equal' mangled-name='gv_not_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_not_equal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_positive' mangled-name='gv_positive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_positive'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_pow' mangled-name='gv_pow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_pow'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_reciprocal' mangled-name='gv_reciprocal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_reciprocal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_relu' mangled-name='gv_relu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_relu'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_remainder' mangled-name='gv_remainder' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_remainder'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_round' mangled-name='gv_round' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_round'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_rsqrt' mangled-name='gv_rsqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_rsqrt'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sigmoid' mangled-name='gv_sigmoid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sigmoid'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sign' mangled-name='gv_sign' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sign'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_signbit' mangled-name='gv_signbit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_signbit'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_silu' mangled-name='gv_silu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_silu'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sin' mangled-name='gv_sin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sin'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sinh' mangled-name='gv_sinh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sinh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sinpi' mangled-name='gv_sinpi' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sinpi'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_softplus' mangled-name='gv_softplus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_softplus'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sqrt' mangled-name='gv_sqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sqrt'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_square' mangled-name='gv_square' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_square'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sub' mangled-name='gv_sub' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sub'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_tan' mangled-name='gv_tan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_tan'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_tanh' mangled-name='gv_tanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_tanh'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_tgamma' mangled-name='gv_tgamma' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_tgamma'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_trunc' mangled-name='gv_trunc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_trunc'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_ldexp' mangled-name='gv_ldexp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_ldexp'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='9ea25d12' name='exponent'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_angle' mangled-name='gv_angle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_angle'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_complex' mangled-name='gv_complex' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_complex'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_conj' mangled-name='gv_conj' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_conj'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_imag' mangled-name='gv_imag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_imag'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_real' mangled-name='gv_real' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_real'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_fill' mangled-name='gv_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_fill'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='a0eb0f08' name='value'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_scale' mangled-name='gv_scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_scale'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='a0eb0f08' name='alpha'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_axpy' mangled-name='gv_axpy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_axpy'>
      <parameter type-id='88640025' name='y'/>
      <parameter type-id='a0eb0f08' name='alpha'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_axpby' mangled-name='gv_axpby' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_axpby'>
      <parameter type-id='88640025' name='y'/>
      <parameter type-id='a0eb0f08' name='alpha'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='a0eb0f08' name='beta'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_fma' mangled-name='gv_fma' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_fma'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <parameter type-id='9ea25d12' name='c'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_lerp' mangled-name='gv_lerp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_lerp'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <parameter type-id='a0eb0f08' name='t'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_lerp_vec' mangled-name='gv_lerp_vec' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_lerp_vec'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <parameter type-id='9ea25d12' name='t'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_clip' mangled-name='gv_clip' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_clip'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='a0eb0f08' name='low'/>
      <parameter type-id='a0eb0f08' name='high'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_clip_vec' mangled-name='gv_clip_vec' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_clip_vec'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='9ea25d12' name='low'/>
      <parameter type-id='9ea25d12' name='high'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_where' mangled-name='gv_where' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_where'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9ea25d12' name='condition'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/pinned.c' language='LANG_C11'>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='gv_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='0ccad906'/>
    <function-decl name='gv_pinned_alloc' mangled-name='gv_pinned_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_pinned_alloc'>
      <parameter type-id='63e171df' name='memory'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_pinned_free' mangled-name='gv_pinned_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_pinned_free'>
      <parameter type-id='eaa32e2f' name='memory'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/plan.c' language='LANG_C11'>
    <typedef-decl name='gv_plan' type-id='d76693b2' id='56a808f5'/>
    <qualified-type-def type-id='56a808f5' const='yes' id='e6d6ae45'/>
    <pointer-type-def type-id='e6d6ae45' size-in-bits='64' id='d2f498bd'/>
    <pointer-type-def type-id='56a808f5' size-in-bits='64' id='9e67e1c0'/>
    <pointer-type-def type-id='9e67e1c0' size-in-bits='64' id='4788a35e'/>
    <class-decl name='gv_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='d76693b2'/>
    <function-decl name='gv_record_begin' mangled-name='gv_record_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_record_begin'>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_record_end' mangled-name='gv_record_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_record_end'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='4788a35e' name='plan'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_plan_run' mangled-name='gv_plan_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_plan_run'>
      <parameter type-id='9e67e1c0' name='plan'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_plan_counts' mangled-name='gv_plan_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_plan_counts'>
      <parameter type-id='d2f498bd' name='plan'/>
      <parameter type-id='78c01427' name='calls'/>
      <parameter type-id='78c01427' name='launches'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_plan_free' mangled-name='gv_plan_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_plan_free'>
      <parameter type-id='9e67e1c0' name='plan'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/reductions.c' language='LANG_C11'>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <function-decl name='gv_sum' mangled-name='gv_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sum'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_prod' mangled-name='gv_prod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_prod'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_dot' mangled-name='gv_dot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_dot'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='a'/>
      <parameter type-id='9ea25d12' name='b'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_mean' mangled-name='gv_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_mean'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_norm' mangled-name='gv_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_norm'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_var' mangled-name='gv_var' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_var'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='a0eb0f08' name='correction'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_std' mangled-name='gv_std' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_std'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <parameter type-id='a0eb0f08' name='correction'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_min' mangled-name='gv_min' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_min'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_max' mangled-name='gv_max' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_max'>
      <parameter type-id='7408d286' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_argmin' mangled-name='gv_argmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_argmin'>
      <parameter type-id='78c01427' name='index'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_argmax' mangled-name='gv_argmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_argmax'>
      <parameter type-id='78c01427' name='index'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_any' mangled-name='gv_any' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_any'>
      <parameter type-id='7292109c' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_all' mangled-name='gv_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_all'>
      <parameter type-id='7292109c' name='result'/>
      <parameter type-id='9ea25d12' name='x'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/sequences.c' language='LANG_C11'>
    <function-decl name='gv_arange' mangled-name='gv_arange' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_arange'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='a0eb0f08' name='start'/>
      <parameter type-id='a0eb0f08' name='step'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_linspace' mangled-name='gv_linspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_linspace'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='a0eb0f08' name='start'/>
      <parameter type-id='a0eb0f08' name='stop'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_uniform' mangled-name='gv_uniform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_uniform'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9c313c2d' name='seed'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_normal' mangled-name='gv_normal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_normal'>
      <parameter type-id='88640025' name='out'/>
      <parameter type-id='9c313c2d' name='seed'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/status.c' language='LANG_C11'>
    <enum-decl name='gv_log_level' naming-typedef-id='9c4676c9' id='39307e4d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GV_LOG_WARNING' value='1'/>
      <enumerator name='GV_LOG_INFO' value='2'/>
    </enum-decl>
    <typedef-decl name='gv_log_callback' type-id='56a9097f' id='552d0202'/>
    <typedef-decl name='gv_log_level' type-id='39307e4d' id='9c4676c9'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <pointer-type-def type-id='4cd16b6b' size-in-bits='64' id='56a9097f'/>
    <function-decl name='gv_last_error' mangled-name='gv_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_last_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gv_take_error' mangled-name='gv_take_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_take_error'>
      <parameter type-id='7d3cd834' name='message'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_set_log_callback' mangled-name='gv_set_log_callback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_set_log_callback'>
      <parameter type-id='552d0202' name='callback'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gv_status_name' mangled-name='gv_status_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_status_name'>
      <parameter type-id='1f215a70' name='status'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-type size-in-bits='64' id='4cd16b6b'>
      <parameter type-id='9c4676c9'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/stream.c' language='LANG_C11'>
    <typedef-decl name='gv_progress_callback' type-id='455f222d' id='30b18ebd'/>
    <pointer-type-def type-id='1fa69d85' size-in-bits='64' id='824a3a7d'/>
    <pointer-type-def type-id='c36016b9' size-in-bits='64' id='455f222d'/>
    <function-decl name='gv_stream_create' mangled-name='gv_stream_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_create'>
      <parameter type-id='824a3a7d' name='stream'/>
      <parameter type-id='95e97e5e' name='device'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_create_with_priority' mangled-name='gv_stream_create_with_priority' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_create_with_priority'>
      <parameter type-id='824a3a7d' name='stream'/>
      <parameter type-id='95e97e5e' name='device'/>
      <parameter type-id='95e97e5e' name='priority'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_wrap' mangled-name='gv_stream_wrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_wrap'>
      <parameter type-id='824a3a7d' name='stream'/>
      <parameter type-id='95e97e5e' name='device'/>
      <parameter type-id='eaa32e2f' name='cuda_stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_native' mangled-name='gv_stream_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_native'>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gv_stream_free' mangled-name='gv_stream_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_free'>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gv_stream_device' mangled-name='gv_stream_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_device'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='7292109c' name='device'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_sync' mangled-name='gv_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_sync'>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_query' mangled-name='gv_stream_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_query'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='7292109c' name='idle'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_wait' mangled-name='gv_stream_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_wait'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='1fa69d85' name='other'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_set_progress' mangled-name='gv_stream_set_progress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_set_progress'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='30b18ebd' name='callback'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_set_fusion' mangled-name='gv_stream_set_fusion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_set_fusion'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='95e97e5e' name='enabled'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_flush' mangled-name='gv_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_flush'>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_stream_fusion_counts' mangled-name='gv_stream_fusion_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_stream_fusion_counts'>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='78c01427' name='calls'/>
      <parameter type-id='78c01427' name='launches'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-type size-in-bits='64' id='c36016b9'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/timer.c' language='LANG_C11'>
    <typedef-decl name='gv_timer' type-id='3a08de42' id='a1296b8f'/>
    <pointer-type-def type-id='a1296b8f' size-in-bits='64' id='bde85160'/>
    <pointer-type-def type-id='bde85160' size-in-bits='64' id='3eb7f77e'/>
    <class-decl name='gv_timer' is-struct='yes' visibility='default' is-declaration-only='yes' id='3a08de42'/>
    <function-decl name='gv_timer_free' mangled-name='gv_timer_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_timer_free'>
      <parameter type-id='bde85160' name='timer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gv_timer_create' mangled-name='gv_timer_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_timer_create'>
      <parameter type-id='3eb7f77e' name='timer'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_timer_start' mangled-name='gv_timer_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_timer_start'>
      <parameter type-id='bde85160' name='timer'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_timer_stop' mangled-name='gv_timer_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_timer_stop'>
      <parameter type-id='bde85160' name='timer'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_timer_seconds' mangled-name='gv_timer_seconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_timer_seconds'>
      <parameter type-id='bde85160' name='timer'/>
      <parameter type-id='7408d286' name='seconds'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/vector.c' language='LANG_C11'>
    <typedef-decl name='ptrdiff_t' type-id='95e97e5f' id='fc84bffe'/>
    <qualified-type-def type-id='fc84bffe' const='yes' id='ba5c718e'/>
    <pointer-type-def type-id='ba5c718e' size-in-bits='64' id='0386e52c'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <function-decl name='gv_dtype_name' mangled-name='gv_dtype_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_dtype_name'>
      <parameter type-id='39db1e7e' name='dtype'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gv_dtype_size' mangled-name='gv_dtype_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_dtype_size'>
      <parameter type-id='39db1e7e' name='dtype'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gv_vec_create' mangled-name='gv_vec_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_create'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='b59d7dce' name='n'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_create_shaped' mangled-name='gv_vec_create_shaped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_create_shaped'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='ee21e71c' name='shape'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_free' mangled-name='gv_vec_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_free'>
      <parameter type-id='88640025' name='vec'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gv_vec_length' mangled-name='gv_vec_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_length'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gv_vec_dtype' mangled-name='gv_vec_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_dtype'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='39db1e7e'/>
    </function-decl>
    <function-decl name='gv_vec_stream' mangled-name='gv_vec_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_stream'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='1fa69d85'/>
    </function-decl>
    <function-decl name='gv_vec_data' mangled-name='gv_vec_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_data'>
      <parameter type-id='88640025' name='vec'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gv_vec_step' mangled-name='gv_vec_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_step'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='fc84bffe'/>
    </function-decl>
    <function-decl name='gv_vec_rank' mangled-name='gv_vec_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_rank'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gv_vec_shape' mangled-name='gv_vec_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_shape'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='ee21e71c'/>
    </function-decl>
    <function-decl name='gv_vec_steps' mangled-name='gv_vec_steps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_steps'>
      <parameter type-id='9ea25d12' name='vec'/>
      <return type-id='0386e52c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/views.c' language='LANG_C11'>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <function-decl name='gv_vec_slice' mangled-name='gv_vec_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_slice'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='b59d7dce' name='start'/>
      <parameter type-id='b59d7dce' name='n'/>
      <parameter type-id='fc84bffe' name='step'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_slice_axis' mangled-name='gv_vec_slice_axis' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_slice_axis'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='95e97e5e' name='axis'/>
      <parameter type-id='b59d7dce' name='start'/>
      <parameter type-id='b59d7dce' name='n'/>
      <parameter type-id='fc84bffe' name='step'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_select' mangled-name='gv_vec_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_select'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='95e97e5e' name='axis'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_permute' mangled-name='gv_vec_permute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_permute'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='6d60f45d' name='axes'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_reshape' mangled-name='gv_vec_reshape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_reshape'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='ee21e71c' name='shape'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_strided' mangled-name='gv_vec_strided' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_strided'>
      <parameter type-id='c46c179d' name='view'/>
      <parameter type-id='88640025' name='vec'/>
      <parameter type-id='b59d7dce' name='start'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='ee21e71c' name='shape'/>
      <parameter type-id='0386e52c' name='steps'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../../lib/api/wrap.c' language='LANG_C11'>
    <function-decl name='gv_vec_wrap' mangled-name='gv_vec_wrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_wrap'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='b59d7dce' name='n'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='f0981eed' name='flags'/>
      <return type-id='1f215a70'/>
    </function-decl>
    <function-decl name='gv_vec_wrap_const' mangled-name='gv_vec_wrap_const' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gv_vec_wrap_const'>
      <parameter type-id='c46c179d' name='vec'/>
      <parameter type-id='1fa69d85' name='stream'/>
      <parameter type-id='39db1e7e' name='dtype'/>
      <parameter type-id='b59d7dce' name='n'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='f0981eed' name='flags'/>
      <return type-id='1f215a70'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
