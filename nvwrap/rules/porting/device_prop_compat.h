/* Reads what CUDA 13.0 removed from cudaDeviceProp. Works with older toolkits too.
   Written by nvwrap, and yours to edit and ship under your project's licence. */
#ifndef DEVICE_PROP_COMPAT_H
#define DEVICE_PROP_COMPAT_H

#include <cuda_runtime_api.h>

/* An attribute of the device that `properties` describes, which is known by its PCI address; 0 if there is none. */
static __inline int devicePropAttribute(struct cudaDeviceProp properties, enum cudaDeviceAttr attribute) {
  int deviceCount = 0, ordinal, answer = 0;
  cudaGetDeviceCount(&deviceCount);
  for (ordinal = 0; ordinal < deviceCount; ordinal++) {
    int domain = -1, bus = -1, slot = -1;
    cudaDeviceGetAttribute(&domain, cudaDevAttrPciDomainId, ordinal);
    cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, ordinal);
    cudaDeviceGetAttribute(&slot, cudaDevAttrPciDeviceId, ordinal);
    if (domain == properties.pciDomainID && bus == properties.pciBusID && slot == properties.pciDeviceID) {
      cudaDeviceGetAttribute(&answer, attribute, ordinal);
      break;
    }
  }
  return answer;
}

/* The launch itself was removed with the field. */
#if CUDART_VERSION >= 13000
#define devicePropMultiDeviceLaunch(properties) ((void)(properties), 0)
#else
#define devicePropMultiDeviceLaunch(properties) ((properties).cooperativeMultiDeviceLaunch)
#endif

#endif
