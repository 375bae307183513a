/* Abbreviations of time zones: those that input may use, and those that output gives. */
#include <string.h>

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

/* MSK is three hours east, but was four from March 2011 to October 2014. */
static const TimeZone moscow_standard_time = {
    .name = "MSK",
    .history = {.middle = {(const int32_t[]){1301180400, 1414274400}, 2},
                .offsets = {(const int32_t[]){3 * 3600, 0, 4 * 3600, 0}, 4},
                .offset_after = (const uint8_t[]){1, 0}},
    .history_end = INT64_MAX,
    .skips_nothing = true,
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
    *zone = moscow_standard_time;
    return word_is(abbreviation, "msk");
}

/*
 * ICU has no abbreviations, so they go by the place and its standard time. A place is any part of
 * a zone's name. The first row that fits holds, and one with no abbreviation calls for the offset.
 */
static const struct Usage {
    const char *places;
    int minutes;
    const char *standard;
    const char *daylight;
} usages[] = {
    {"samoa pago_pago midway", -11 * 60, "SST", NULL},
    {"honolulu johnston hawaii hst adak atka aleutian", -10 * 60, "HST", "HDT"},
    {"america us", -9 * 60, "AKST", "AKDT"},
    {"america us canada mexico", -8 * 60, "PST", "PDT"},
    {"america us canada mexico navajo mst", -7 * 60, "MST", "MDT"},
    {"america us canada mexico", -6 * 60, "CST", "CDT"},
    {"havana cuba", -5 * 60, "CST", "CDT"},
    {"bogota eirunepe guayaquil lima porto_acre rio_branco", -5 * 60, NULL, NULL},
    {"america us canada jamaica est", -5 * 60, "EST", "EDT"},
    {"argentina asuncion boa_vista buenos_aires campo_grande caracas catamarca cordoba cuiaba "
     "eirunepe guyana jujuy la_paz manaus mendoza porto_acre porto_velho punta_arenas rio_branco "
     "rosario santarem santiago",
     -4 * 60, NULL, NULL},
    {"america canada bermuda", -4 * 60, "AST", "ADT"},
    {"st_johns newfoundland", -3 * 60 - 30, "NST", "NDT"},
    {"utc uct universal zulu", 0, "UTC", NULL},
    {"dublin eire", 0, "GMT", "IST"},
    {"london belfast guernsey isle_of_man jersey gb gb-eire", 0, "GMT", "BST"},
    {"casablanca el_aaiun troll", 0, NULL, NULL},
    {"lisbon portugal canary faeroe faroe madeira algiers ceuta wet", 0, "WET", "WEST"},
    {"africa etc gmt greenwich iceland reykjavik st_helena danmarkshavn", 0, "GMT", NULL},
    {"met", 60, "MET", "MEST"},
    {"casablanca el_aaiun", 60, NULL, NULL},
    {"europe arctic jan_mayen poland algiers ceuta tunis tripoli libya cet", 60, "CET", "CEST"},
    {"africa", 60, "WAT", NULL},
    {"jerusalem tel_aviv israel", 2 * 60, "IST", "IDT"},
    {"johannesburg maseru mbabane", 2 * 60, "SAST", NULL},
    {"europe asia turkey cairo egypt tripoli libya eet", 2 * 60, "EET", "EEST"},
    {"africa", 2 * 60, "CAT", "CAST"},
    {"moscow w-su simferopol kirov volgograd", 3 * 60, "MSK", "MSD"},
    {"africa antananarivo comoro mayotte", 3 * 60, "EAT", NULL},
    {"moscow w-su simferopol kirov volgograd", 4 * 60, "MSK", NULL},
    {"karachi", 5 * 60, "PKT", "PKST"},
    {"kolkata calcutta", 5 * 60 + 30, "IST", NULL},
    {"jakarta pontianak", 7 * 60, "WIB", NULL},
    {"makassar ujung_pandang", 8 * 60, "WITA", NULL},
    {"shanghai chongqing chungking harbin macao macau taipei prc roc", 8 * 60, "CST", "CDT"},
    {"hong_kong hongkong", 8 * 60, "HKT", "HKST"},
    {"manila", 8 * 60, "PST", "PDT"},
    {"australia", 8 * 60, "AWST", "AWDT"},
    {"tokyo japan", 9 * 60, "JST", "JDT"},
    {"seoul pyongyang rok", 9 * 60, "KST", "KDT"},
    {"jayapura", 9 * 60, "WIT", NULL},
    {"australia", 9 * 60 + 30, "ACST", "ACDT"},
    {"guam saipan", 10 * 60, "ChST", NULL},
    {"australia macquarie", 10 * 60, "AEST", "AEDT"},
    {"auckland nz mcmurdo south_pole", 12 * 60, "NZST", "NZDT"},
};

static bool lies_in(const char *zone_name, const char *places)
{
    for (const char *part = zone_name;; part++) {
        size_t size = strcspn(part, "/");
        if (word_is_among((Bytes){(const uint8_t *)part, size}, places))
            return true;
        part += size;
        if (*part == '\0')
            return false;
    }
}

static const char *customary_abbreviation(const TimeZone *zone, int64_t instant, ZoneOffset offset)
{
    if (time_zone_is_before_history(zone, instant) && offset.seconds % (15 * 60) != 0)
        return "LMT";
    for (const struct Usage *usage = usages; usage < usages + COUNT_OF(usages); usage++) {
        if (60 * usage->minutes == offset.standard && lies_in(time_zone_name(zone), usage->places))
            return offset.seconds == offset.standard ? usage->standard : usage->daylight;
    }
    return NULL;
}

void time_zone_abbreviate(Buffer *out, const TimeZone *zone, int64_t instant)
{
    ZoneOffset offset = time_zone_offset(zone, instant);
    bool is_named = zone->history.offsets.count > 0 && strchr(zone->name, '/');
    Bytes own;
    if (!is_named && time_zone_own_abbreviation(zone, offset.seconds != offset.standard, &own)) {
        buffer_append(out, own);
        return;
    }
    const char *customary = customary_abbreviation(zone, instant, offset);
    if (customary)
        buffer_append_text(out, customary);
    else
        zone_offset_format(out, offset.seconds, "");
}
