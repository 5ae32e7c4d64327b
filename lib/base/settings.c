#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

gvi_setting gvi_read_setting(const char *variable) {
    static const char spaces[] = " \t\r\n";
    gvi_setting setting = {{0}};
    const char *value = getenv(variable);
    if (!value) return setting;
    value += strspn(value, spaces);
    size_t length = strlen(value);
    while (length > 0 && strchr(spaces, value[length - 1])) length--;
    /* Not tolower(), whose answer for 'I' depends on the locale. */
    for (size_t i = 0; i < length && i + 1 < sizeof setting.text; i++)
        setting.text[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] - 'A' + 'a' : value[i]);
    return setting;
}

int gvi_read_choice(const char *variable, const char *const *choices, int count, int fallback) {
    gvi_setting setting = gvi_read_setting(variable);
    if (!setting.text[0]) return fallback;
    char known[128] = "";
    for (int i = 0; i < count; i++) {
        if (strcmp(setting.text, choices[i]) == 0) return i;
        size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", choices[i]);
    }
    gvi_log(GV_LOG_WARNING, "ignoring %s=%s; write one of %s", variable, setting.text, known);
    return fallback;
}

bool gvi_parse_count(const char *text, int *count) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits]) return false;
    *count = (int)strtol(text, NULL, 10);
    return true;
}
