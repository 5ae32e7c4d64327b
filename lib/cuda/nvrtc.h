/* NVRTC, the run-time compiler. It is optional, so it is loaded on first use and never linked. */
#ifndef GVI_CUDA_NVRTC_H
#define GVI_CUDA_NVRTC_H

/* 1000 * major + 10 * minor, or 0 if none was found. */
int gvi_nvrtc_version(void);

#endif
