/* arguments.h - giving a job's parameters and variables their values. */
#ifndef CUEMU_JOB_ARGUMENTS_H
#define CUEMU_JOB_ARGUMENTS_H

#include "job/job.h"

/* Fills job->buffers from --arg, --const and the kernel's defaults. */
bool arguments_read(struct job *job, struct error *error);

#endif
