#include "common/base/label.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/text.h"

Label label_format(const char *format, ...)
{
    char whole[2 * sizeof(Label)];
    Label label;
    va_list values;

    va_start(values, format);
    vsnprintf(whole, sizeof whole, format, values);
    va_end(values);
    text_copy(label.text, sizeof label.text, whole);
    return label;
}

Label label_interval(double low, double high, int decimals)
{
    return isnan(low) ? (Label){"-"} : label_format("%.*f-%.*f", decimals, low, decimals, high);
}
