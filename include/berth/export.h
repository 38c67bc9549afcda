/* For the other headers alone. */
#ifndef BERTH_EXPORT_H
#define BERTH_EXPORT_H

#define BERTH_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
#define BERTH_BEGIN_DECLARATIONS extern "C" {
#define BERTH_END_DECLARATIONS }
#else
#define BERTH_BEGIN_DECLARATIONS
#define BERTH_END_DECLARATIONS
#endif

#endif
