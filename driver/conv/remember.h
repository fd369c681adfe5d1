/* Convolution choices as wisdom records. */
#ifndef BRISK_CONV_REMEMBER_H
#define BRISK_CONV_REMEMBER_H

#include "driver/conv/request.h"

/* Replaces `choice` with the one in wisdom, and returns the brisk_effort that found it; -1 if there is none
   that the request allows. */
int brisk_conv_recall(const conv_request *request, int threads, conv_choice *choice);
void brisk_conv_remember(const conv_request *request, int threads, conv_choice choice, brisk_effort effort);

#endif
