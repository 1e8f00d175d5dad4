#include "vendor_tables/adapter_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "vendor_tables/families/family.h"

enum { WORD_SIZE = 48 };

/* From the drivers' PCI tables in Linux: mthca_main.c, mlx4/main.c, mlx5/core/main.c and pci_ids.h. */
static const struct {
    const char *family;
    const char *names;
} models[] = {
    {"mthca", "InfiniHost Tavor Arbel Sinai 15b3:5a44 15b3:5e8c 15b3:6274 15b3:6278 15b3:6282"},
    {"mlx4", "Hermon ConnectX-2 ConnectX-3 ConnectX-3Pro CX2 CX3 MT25400 MT27500 MT27520 15b3:1002 15b3:1003 15b3:1004 "
             "15b3:1007 "
             "15b3:6340 15b3:634a 15b3:6354 15b3:6368 15b3:6372 15b3:6732 15b3:673c 15b3:6746 15b3:6750 15b3:675a "
             "15b3:6764 15b3:676e"},
    {"mlx5", "Connect-IB ConnectX-4 ConnectX-5 ConnectX-6 ConnectX-7 ConnectX-8 ConnectX-9 CX4 CX5 CX6 CX7 CX8 "
             "BlueField BlueField-2 "
             "BlueField-3 MT28908 15b3:1011 15b3:1012 15b3:1013 15b3:1014 15b3:1015 15b3:1016 15b3:1017 15b3:1018 "
             "15b3:1019 15b3:101a "
             "15b3:101b 15b3:101c 15b3:101d 15b3:101e 15b3:101f 15b3:1021 15b3:1023 15b3:1025 15b3:a2d2 15b3:a2d3 "
             "15b3:a2d6 15b3:a2dc"},
};

static bool in_word(char character)
{
    return isalnum((unsigned char)character) || character == '-' || character == ':' || character == '_';
}

/* Copies the next word in lower case, without hyphens or "0x", and returns what follows it; NULL at the end. */
static const char *next_word(const char *text, char word[WORD_SIZE])
{
    while (*text && !in_word(*text))
        text++;
    if (!*text)
        return NULL;
    size_t length = 0;
    for (; in_word(*text); text++) {
        if (text[0] == '0' && text[1] == 'x' && (length == 0 || word[length - 1] == ':'))
            text++;
        else if (*text != '-' && length < WORD_SIZE - 1)
            word[length++] = (char)tolower((unsigned char)*text);
    }
    word[length] = '\0';
    return text;
}

static bool same_adapter(const char *word, const char *name)
{
    if (text_equal(word, name))
        return true;
    const char *colon = strchr(name, ':');
    int64_t device;
    if (!colon || !text_to_int(colon + 1, 16, &device))
        return false;
    /* A Mellanox hca_type is the PCI device id in decimal: MT25204 is 0x6274. */
    int64_t decimal;
    if (text_starts(word, "mt") && text_starts(name, "15b3:"))
        return text_to_int(word + 2, 10, &decimal) && decimal == device;
    return text_equal(word, colon + 1);
}

bool adapter_named(const char *text, const char *names)
{
    char word[WORD_SIZE];
    char name[WORD_SIZE];
    while (text && (text = next_word(text, word)))
        for (const char *rest = names; rest && (rest = next_word(rest, name));)
            if (same_adapter(word, name))
                return true;
    return false;
}

const char *adapter_family_named(const char *text)
{
    char word[WORD_SIZE];
    if (!text || !next_word(text, word))
        return NULL;
    const struct family *family = family_find(word);
    /* A device name is the family, perhaps an underscore, and a number. */
    for (size_t length = strlen(word);
         !family && length > 0 && (isdigit((unsigned char)word[length - 1]) || word[length - 1] == '_');) {
        word[--length] = '\0';
        family = family_find(word);
    }
    return family ? family->name : NULL;
}

const char *adapter_family(const char *text)
{
    for (size_t i = 0; i < ARRAY_SIZE(models); i++)
        if (adapter_named(text, models[i].names))
            return models[i].family;
    return adapter_family_named(text);
}
