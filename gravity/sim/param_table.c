#include "sim/param_table.h"

#include "math/portable.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char only_gas[] = "matters only with gas physics";
static const char tuning[] = "tunes ChaNGa's speed or memory";
static const char obsolete[] = "has no effect in ChaNGa either";

const ParamSpec param_table[] = {
    {"achInFile", "I", PARAM_TEXT, PARAM_WORKS, NULL, "the input snapshot"},
    {"achOutName", "o", PARAM_TEXT, PARAM_WORKS, "pargrav", "the prefix of every output"},
    {"nSteps", "n", PARAM_COUNT, PARAM_WORKS, "1", "the last big step; 0 only computes forces"},
    {"iStartStep", "nstart", PARAM_COUNT, PARAM_WORKS, "0", "the number of the input's step"},
    {"dDelta", "dt", PARAM_SIZE, PARAM_WORKS, "0", "the length of a big step"},
    {"dEta", "eta", PARAM_SIZE, PARAM_WORKS, "0.03", "steps are at most dEta sqrt(softening / |a|)"},
    {"bEpsAccStep", "epsacc", PARAM_FLAG, PARAM_WORKS, "1", "apply dEta; if off, all steps are big"},
    {"dSoft", "e", PARAM_SIZE, PARAM_WORKS, NULL, "replaces every particle's softening"},
    {"dForceTolerance", NULL, PARAM_SIZE, PARAM_WORKS, NULL, "99th percentile of the relative force error"},
    {"dTheta", "theta", PARAM_SIZE, PARAM_WORKS, "0.7", "stands for dForceTolerance = 1e-3 (dTheta / 0.7)^5"},
    {"iOutInterval", "oi", PARAM_COUNT, PARAM_WORKS, "10",
     "big steps between snapshots; 0 for the last only"},
    {"iLogInterval", "ol", PARAM_COUNT, PARAM_WORKS, "1", "big steps between log rows; 0 for the ends only"},
    {"bDoAccOutput", NULL, PARAM_FLAG, PARAM_WORKS, "0", "write accelerations with each snapshot"},
    {"bDoDensity", "den", PARAM_FLAG, PARAM_WORKS, "1", "write densities with each snapshot"},
    {"bDohOutput", "hout", PARAM_FLAG, PARAM_WORKS, "0", "write smoothing lengths with each snapshot"},
    {"nSmooth", "s", PARAM_COUNT, PARAM_WORKS, "32", "the neighbours for those two"},
    {"iBinaryOutput", "binout", PARAM_COUNT, PARAM_WORKS, "0", "arrays as text (0) or binary (1)"},
    {"bDoublePos", "dp", PARAM_FLAG, PARAM_WORKS, "0", "write positions in double precision"},
    {"bDoubleVel", "dv", PARAM_FLAG, PARAM_WORKS, "0", "write velocities in double precision too"},
    {"bOverwrite", "overwrite", PARAM_FLAG, PARAM_WORKS, "0", "replace an earlier run's results"},
    {"bBenchmark", "bench", PARAM_FLAG, PARAM_WORKS, "0", "print timings and write no snapshots"},
    {"iVerbosity", "v", PARAM_COUNT, PARAM_WORKS, "0", "above 0, print timings"},
    {"nTreePieces", "p", PARAM_COUNT, PARAM_WORKS, NULL, "tree pieces; by default 8 a process"},
    {"bDoGas", "gas", PARAM_FLAG, PARAM_WORKS, NULL, "set to 0 to treat gas as collisionless"},
    {"iCheckInterval", "oc", PARAM_COUNT, PARAM_WORKS, NULL, "refused if a checkpoint would fall due"},

    {"bGravStep", "gravstep", PARAM_FLAG, PARAM_WORKS, "0", "steps are at most dEta dynamical times"},
    {"bPeriodic", "per", PARAM_FLAG, PARAM_WORKS, "0", "a periodic box around the origin"},
    {"dPeriod", "L", PARAM_SIZE, PARAM_WORKS, "1", "the side of the box"},
    {"dxPeriod", "Lx", PARAM_SIZE, PARAM_WORKS, NULL, "replaces dPeriod along x; the box must be a cube"},
    {"dyPeriod", "Ly", PARAM_SIZE, PARAM_WORKS, NULL, "the same along y"},
    {"dzPeriod", "Lz", PARAM_SIZE, PARAM_WORKS, NULL, "the same along z"},
    {"bEwald", "ewald", PARAM_FLAG, PARAM_WORKS, "1", "must stay on in a periodic box"},
    {"bComove", "cm", PARAM_FLAG, PARAM_WORKS, "0", "comoving coordinates; a file's time is then a"},
    {"dHubble0", "Hub", PARAM_SIZE, PARAM_WORKS, "0", "today's Hubble rate, in the input's units"},
    {"dOmega0", "Om", PARAM_SIZE, PARAM_WORKS, "1", "today's density of matter, over the critical one"},
    {"dLambda", "Lambda", PARAM_REAL, PARAM_WORKS, "0", "that of the cosmological constant"},
    {"dOmegaRad", "Omrad", PARAM_SIZE, PARAM_WORKS, "0", "that of radiation"},
    {"dQuintess", "Quint", PARAM_REAL, PARAM_WORKS, "0", "that of quintessence with w = -1/2"},
    {"dRedTo", "zto", PARAM_REAL, PARAM_WORKS, NULL, "the last redshift; sets dDelta or nSteps"},
    {"dTheta2", "theta2", PARAM_SIZE, PARAM_WORKS, NULL, "replaces dTheta late in a comoving run"},
    {"daSwitchTheta", "aSwitchTheta", PARAM_SIZE, PARAM_WORKS, "0.3333333333333333", "from this a on"},
    {"bPhysicalSoft", "PhysSoft", PARAM_FLAG, PARAM_WORKS, "0", "softenings are physical lengths"},
    {"dSoftMax", "eMax", PARAM_SIZE, PARAM_WORKS, "0", "then, the most that a comoving one may be"},
    {"bSoftMaxMul", "SMM", PARAM_FLAG, PARAM_WORKS, "1", "dSoftMax is a multiple of each base length"},

    {"bDoGravity", "g", PARAM_FLAG, PARAM_PINNED, "1", "runs without gravity"},
    {"bDoSelfGravity", NULL, PARAM_FLAG, PARAM_PINNED, "1", "runs without self-gravity"},
    {"bDoIOrderOutput", "iordout", PARAM_FLAG, PARAM_PINNED, "0", "particle number files"},
    {"bDoSoftOutput", "softout", PARAM_FLAG, PARAM_PINNED, "0", "softening files"},
    {"iWallRunTime", "wall", PARAM_COUNT, PARAM_PINNED, "0", "a checkpoint at a time limit"},

    {"nReplicas", "nrep", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"dEwCut", "ewc", PARAM_REAL, PARAM_INERT, NULL, tuning},
    {"dEwhCut", "ewh", PARAM_REAL, PARAM_INERT, NULL, tuning},
    {"dOmegab", "Omb", PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dMsolUnit", "msu", PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dKpcUnit", "kpcu", PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"bGasAdiabatic", NULL, PARAM_FLAG, PARAM_INERT, NULL, only_gas},
    {"iGasModel", NULL, PARAM_COUNT, PARAM_INERT, NULL, only_gas},
    {"dConstAlpha", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dConstBeta", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dConstGamma", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dMeanMolWeight", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dGasConst", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"iViscosityLimiter", NULL, PARAM_COUNT, PARAM_INERT, NULL, only_gas},
    {"bViscosityLimitdt", NULL, PARAM_FLAG, PARAM_INERT, NULL, only_gas},
    {"bSphStep", NULL, PARAM_FLAG, PARAM_INERT, NULL, only_gas},
    {"dEtaCourant", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"dEtauDot", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"bDtAdjust", NULL, PARAM_FLAG, PARAM_INERT, NULL, only_gas},
    {"dhMinOverSoft", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"ddHonHLimit", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},
    {"bFastGas", NULL, PARAM_FLAG, PARAM_INERT, NULL, only_gas},
    {"dFracFastGas", NULL, PARAM_REAL, PARAM_INERT, NULL, only_gas},

    {"nBucket", "b", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"nDomainDecompose", "D", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"nCacheDepth", "d", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"dFracNoDomainDecomp", "fndd", PARAM_REAL, PARAM_INERT, NULL, tuning},
    {"dFracLoadBalance", "fraclb", PARAM_REAL, PARAM_INERT, NULL, tuning},
    {"nGpuMinParts", "gpup", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"nStreams", "str", PARAM_COUNT, PARAM_INERT, NULL, tuning},
    {"dExtraStore", NULL, PARAM_REAL, PARAM_INERT, NULL, tuning},
    {"bParaWrite", NULL, PARAM_FLAG, PARAM_INERT, NULL, tuning},
    {"bVDetails", NULL, PARAM_FLAG, PARAM_INERT, NULL, "sets how much ChaNGa prints"},

    {"iMaxRung", NULL, PARAM_COUNT, PARAM_INERT, NULL, obsolete},
    {"bKDK", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bCannonical", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bStandard", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"iOrder", NULL, PARAM_COUNT, PARAM_INERT, NULL, obsolete},
    {"bParaRead", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bRestart", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bVStart", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bVStep", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bVRungStat", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bGeometric", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"bBulkViscosity", NULL, PARAM_FLAG, PARAM_INERT, NULL, obsolete},
    {"nCacheSize", NULL, PARAM_COUNT, PARAM_INERT, NULL, obsolete},
};

const size_t param_table_size = sizeof param_table / sizeof *param_table;

const ParamSpec *param_named(const char *name)
{
    for (size_t i = 0; i < param_table_size; i++)
        if (strcasecmp(param_table[i].name, name) == 0)
            return &param_table[i];
    return NULL;
}

const ParamSpec *param_with_option(const char *option)
{
    for (size_t i = 0; i < param_table_size; i++)
        if (param_table[i].option && strcmp(param_table[i].option, option) == 0)
            return &param_table[i];
    return NULL;
}

enum { LONGEST_NAME = 31 };

/* Levenshtein's distance, ignoring case. */
static size_t edits_between(const char *known, const char *other)
{
    size_t length = strnlen(known, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *other; other++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*other) != tolower((unsigned char)known[j - 1]));
            size_t inserted = LESSER(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = LESSER(replaced, inserted);
        }
    }
    return row[length];
}

const ParamSpec *param_resembling(const char *misspelt_name)
{
    const ParamSpec *best = param_with_option(misspelt_name);
    size_t fewest = best ? 0 : strlen(misspelt_name) / 3 + 2;
    for (size_t i = 0; i < param_table_size; i++) {
        size_t edits = edits_between(param_table[i].name, misspelt_name);
        if (edits < fewest) {
            fewest = edits;
            best = &param_table[i];
        }
    }
    return best;
}
