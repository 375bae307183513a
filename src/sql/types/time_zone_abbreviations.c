/* The abbreviations of time zones that input may use. */
#include "sql/types/scan.h"
#include "sql/types/time_zone.h"

/* What PostgreSQL accepts by default. The minutes are east of UTC. */
static const struct {
    int minutes;
    const char *standard;
    const char *daylight;
} fixed_meanings[] = {
    {-10 * 60, "hst taht", ""},
    {-9 * 60 - 30, "mart", ""},
    {-9 * 60, "akst gamt", ""},
    {-8 * 60, "pst", "akdt"},
    {-7 * 60, "mst", "pdt"},
    {-6 * 60, "cst galt", "mdt"},
    {-5 * 60, "act cot est pet", "cdt"},
    {-4 * 60, "amt ast bot", "edt"},
    {-3 * 60 - 30, "nft nst", ""},
    {-3 * 60, "bra brt gft pmst uyt wgt", "adt clst pyst"},
    {-2 * 60 - 30, "", "ndt"},
    {-2 * 60, "fnt", "brst pmdt uyst wgst"},
    {-1 * 60, "azot egt", "fnst"},
    {0, "gmt uct ut utc wet z zulu", "azost egst"},
    {1 * 60, "cet met mez wat", "bst wetdst"},
    {2 * 60, "eet ist sast", "bdst cest cetdst mest mesz metdst"},
    {3 * 60, "eat fet", "eest eetdst idt"},
    {3 * 60 + 30, "irt", ""},
    {4 * 60, "mut ret sct", "msd"},
    {4 * 60 + 30, "aft", ""},
    {5 * 60, "mvt pkt tft tjt uzt", "must"},
    {5 * 60 + 45, "npt", ""},
    {6 * 60, "almt bdt btt xjt", "kgst pkst uzst yekst"},
    {6 * 60 + 30, "mmt", ""},
    {7 * 60, "cxt ict wast", "almst"},
    {8 * 60, "awst bnt bort cct hkt myt pht", "wadt"},
    {8 * 60 + 45, "acwst", ""},
    {9 * 60, "jayt jst kst pwt", "awsst ulast wdt"},
    {9 * 60 + 30, "acst cast", ""},
    {10 * 60, "aest chut ddut ligt mpt pgt trut yapt", "kdt"},
    {10 * 60 + 30, "lhst", "acdt acsst cadt sadt"},
    {11 * 60, "pont vut", "aedt aesst"},
    {12 * 60, "fjt gilt mht nzst nzt tvt wakt wft", ""},
    {12 * 60 + 45, "chast", ""},
    {13 * 60, "tot", "fjst nzdt"},
    {13 * 60 + 45, "", "chadt"},
};

/* These stand for whatever time the place has kept. */
static const char *const changing_meanings[][2] = {
    {"art arst", "America/Argentina/Buenos_Aires"},
    {"pyt", "America/Asuncion"},
    {"vet", "America/Caracas"},
    {"gyt", "America/Guyana"},
    {"clt", "America/Santiago"},
    {"davt", "Antarctica/Davis"},
    {"mawt", "Antarctica/Mawson"},
    {"anast anat", "Asia/Anadyr"},
    {"tmt", "Asia/Ashgabat"},
    {"azst azt", "Asia/Baku"},
    {"kgt", "Asia/Bishkek"},
    {"lkt", "Asia/Colombo"},
    {"irkst irkt", "Asia/Irkutsk"},
    {"petst pett", "Asia/Kamchatka"},
    {"krast krat", "Asia/Krasnoyarsk"},
    {"magst magt", "Asia/Magadan"},
    {"novst novt", "Asia/Novosibirsk"},
    {"omsst omst", "Asia/Omsk"},
    {"sgt", "Asia/Singapore"},
    {"gest get", "Asia/Tbilisi"},
    {"ulat", "Asia/Ulaanbaatar"},
    {"vlast vlat", "Asia/Vladivostok"},
    {"yakst yakt", "Asia/Yakutsk"},
    {"yekt", "Asia/Yekaterinburg"},
    {"amst", "Asia/Yerevan"},
    {"fkst fkt", "Atlantic/Stanley"},
    {"lhdt", "Australia/Lord_Howe"},
    {"volt", "Europe/Volgograd"},
    {"iot", "Indian/Chagos"},
    {"easst east", "Pacific/Easter"},
    {"tkt", "Pacific/Fakaofo"},
    {"lint", "Pacific/Kiritimati"},
    {"kost", "Pacific/Kosrae"},
    {"nut", "Pacific/Niue"},
    {"ckt", "Pacific/Rarotonga"},
};

bool time_zone_abbreviates_daylight(Bytes abbreviation)
{
    for (size_t i = 0; i < COUNT_OF(fixed_meanings); i++) {
        if (word_is_among(abbreviation, fixed_meanings[i].daylight))
            return true;
    }
    return false;
}

bool time_zone_open_abbreviation(Bytes abbreviation, TimeZone *zone)
{
    for (size_t i = 0; i < COUNT_OF(fixed_meanings); i++) {
        if (word_is_among(abbreviation, fixed_meanings[i].standard) ||
            word_is_among(abbreviation, fixed_meanings[i].daylight)) {
            *zone = time_zone_fixed(60 * fixed_meanings[i].minutes);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(changing_meanings); i++) {
        if (word_is_among(abbreviation, changing_meanings[i][0]))
            return time_zone_find_named(bytes_of_text(changing_meanings[i][1]), zone);
    }
    /* Of the abbreviations that change, only this one is still in the database. */
    if (!word_is(abbreviation, "msk") ||
        !time_zone_find_named(bytes_of_text("Europe/Moscow"), zone))
        return false;
    zone->abbreviation = bytes_of_text("MSK");
    return true;
}
