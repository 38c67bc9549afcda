#ifndef BERTH_POLICY_POLICY_H
#define BERTH_POLICY_POLICY_H
struct policy;
#endif
