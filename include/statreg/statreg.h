/* Lock-free counters and statistics. This header includes the whole core library. */
#ifndef STATREG_STATREG_H
#define STATREG_STATREG_H

#include <statreg/base.h>
#include <statreg/clock.h>
#include <statreg/combine.h>
#include <statreg/descriptor.h>
#include <statreg/exemplar.h>
#include <statreg/exponential.h>
#include <statreg/family.h>
#include <statreg/figures.h>
#include <statreg/format.h>
#include <statreg/group.h>
#include <statreg/guard.h>
#include <statreg/handle.h>
#include <statreg/live.h>
#include <statreg/options.h>
#include <statreg/pipeline.h>
#include <statreg/ratio.h>
#include <statreg/reader.h>
#include <statreg/region.h>
#include <statreg/registry.h>
#include <statreg/reporter.h>
#include <statreg/scope.h>
#include <statreg/series.h>
#include <statreg/snapshot.h>
#include <statreg/timeline.h>
#include <statreg/trace.h>
#include <statreg/tree.h>
#include <statreg/value.h>
#include <statreg/watch.h>
#include <statreg/window.h>

#endif
