// The order of a date's parts in each locale, and the names in it.

export interface DateStyle {
  /** "{weekday}", "{day}", "{month}" and "{year}", each with the text that goes if it is left out. */
  numeric: string[];
  named: string[];
  /** Whether a numeric date's day and month have two digits. */
  isPadded?: boolean;
  hasTwelveHours?: boolean;
  padsHours?: boolean;
  /** Between a date and a time: usually, and after a month's full name. */
  joiners: [string, string];
  periods: [string, string];
  months: string[];
  weekdays: string[];
  /** Those that are not a name's first three letters. */
  abbreviations?: string[];
}

const ENGLISH = {
  joiners: [", ", " at "] as [string, string],
  months: "January February March April May June July August September October November December".split(" "),
  weekdays: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" "),
};
const AMERICAN: DateStyle = {
  ...ENGLISH,
  numeric: ["{weekday}, ", "{month}/", "{day}/", "{year}"],
  named: ["{weekday}, ", "{month} ", "{day}, ", "{year}"],
  hasTwelveHours: true,
  periods: ["AM", "PM"],
};
const BRITISH: DateStyle = {
  ...ENGLISH,
  numeric: ["{weekday}, ", "{day}/", "{month}/", "{year}"],
  named: ["{weekday}, ", "{day} ", "{month} ", "{year}"],
  isPadded: true,
  padsHours: true,
  periods: ["am", "pm"],
  abbreviations: ["Sept"],
};
const ISO_ORDER = ["{weekday}, ", "{year}-", "{month}-", "{day}"];

export const DATE_STYLES: Record<string, DateStyle> = {
  "en-US": AMERICAN,
  "en-GB": BRITISH,
  "en-AU": { ...BRITISH, hasTwelveHours: true, padsHours: false },
  "en-IN": { ...BRITISH, hasTwelveHours: true, padsHours: false, isPadded: false },
  "en-CA": { ...AMERICAN, numeric: ISO_ORDER, isPadded: true, periods: ["a.m.", "p.m."] },
  "de-DE": {
    numeric: ["{weekday}, ", "{day}.", "{month}.", "{year}"],
    named: ["{weekday}, ", "{day}. ", "{month} ", "{year}"],
    padsHours: true,
    joiners: [", ", " um "],
    periods: ["AM", "PM"],
    months: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split(" "),
    weekdays: "Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag".split(" "),
    abbreviations: "Jan. Feb. März Apr. Juni Juli Aug. Sept. Okt. Nov. Dez. So. Mo. Di. Mi. Do. Fr. Sa.".split(" "),
  },
  "fr-FR": {
    ...BRITISH,
    named: ["{weekday} ", "{day} ", "{month} ", "{year}"],
    joiners: [" ", " à "],
    months: "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split(" "),
    weekdays: "dimanche lundi mardi mercredi jeudi vendredi samedi".split(" "),
    abbreviations:
      "janv. févr. mars avr. juin juil. août sept. oct. nov. déc. dim. lun. mar. mer. jeu. ven. sam.".split(" "),
  },
  "sv-SE": {
    ...BRITISH,
    numeric: ISO_ORDER,
    named: ["{weekday} ", "{day} ", "{month} ", "{year}"],
    joiners: [" ", " kl. "],
    months: "januari februari mars april maj juni juli augusti september oktober november december".split(" "),
    weekdays: "söndag måndag tisdag onsdag torsdag fredag lördag".split(" "),
    abbreviations: "jan. feb. mars apr. juni juli aug. sep. okt. nov. dec. tors".split(" "),
  },
};
