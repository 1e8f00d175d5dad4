#include "vendor_tables/families/family.h"

#include "base/text.h"

static const struct family *const families[] = {
    &family_mlx5,    &family_mlx4,  &family_mthca, &family_cxgb4, &family_efa,
    &family_bnxt_re, &family_irdma, &family_hns,   &family_erdma, &family_ionic,
};

const struct family *family_at(size_t index)
{
    return index < ARRAY_SIZE(families) ? families[index] : NULL;
}

const struct family *family_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(families); i++)
        if (text_equal(families[i]->name, name))
            return families[i];
    for (size_t i = 0; i < ARRAY_SIZE(families); i++)
        if (text_in_words(name, families[i]->aliases))
            return families[i];
    return NULL;
}

const struct syndrome *family_syndrome(const struct family *family, int64_t value)
{
    for (size_t i = 0; i < family->syndrome_count; i++)
        if (family->syndromes[i].value == value)
            return &family->syndromes[i];
    return NULL;
}
