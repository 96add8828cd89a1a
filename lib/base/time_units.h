#ifndef SRG_TIME_UNITS_H
#define SRG_TIME_UNITS_H

enum {
    NS_PER_MS = 1000000,
    NS_PER_SECOND = 1000000000,
};

#endif
