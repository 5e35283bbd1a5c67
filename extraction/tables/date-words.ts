/** Words of dates, in lower case: English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian. */

export const MONTHS = [
  "january jan januar jänner jän janvier janv enero ene gennaio gen janeiro januari stycznia sty января янв",
  "february feb februar février févr fév fevrier febrero febbraio fevereiro fev februari lutego lut февраля фев февр",
  "march mar märz mär mrz maerz mars marzo março maart mrt marca марта мар",
  "april apr avril avr abril abr aprile kwietnia kwi апреля апр",
  "may mai mayo maggio mag maio mei maja maj мая май",
  "june jun juni juin junio giugno giu junho czerwca cze июня июн",
  "july jul juli juillet juil julio luglio lug julho lipca lip июля июл",
  "august aug août aoû aout agosto ago augustus sierpnia sie августа авг",
  "september sep sept set septembre septiembre setiembre settembre setembro września wrz сентября сен сент",
  "october oct oktober okt octobre octubre ottobre ott out outubro października paź октября окт",
  "november nov novembre noviembre novembro listopada lis ноября ноя нояб",
  "december dec dezember dez décembre déc decembre diciembre dic dicembre dezembro grudnia gru декабря дек",
];

/** From Sunday. */
export const WEEKDAYS = [
  "sunday sonntag dimanche domingo domenica zondag",
  "monday montag lundi lunes lunedì maandag",
  "tuesday dienstag mardi martes martedì dinsdag",
  "wednesday mittwoch mercredi miércoles mercoledì woensdag",
  "thursday donnerstag jeudi jueves giovedì donderdag",
  "friday freitag vendredi viernes venerdì vrijdag",
  "saturday samstag samedi sábado sabato zaterdag",
];

/** By the number of days before today. */
export const NAMED_DAYS = [
  "today heute aujourd'hui aujourd’hui hoy oggi hoje vandaag dzisiaj сегодня",
  "yesterday gestern hier ayer ieri ontem gisteren wczoraj вчера",
  "vorgestern avant-hier anteayer eergisteren позавчера",
];

export const JUST_NOW =
  "just now|a moment ago|moments ago|gerade eben|soeben|à l['’]instant|ahora mismo|hace un momento";

export const UNITS = {
  second: "second seconds sec secs s sekunde sekunden seconde secondes segundo segundos secondi seconden секунд",
  minute: "minute minutes min mins m minuten minuto minutos minuti minuut minut минут минуты минуту",
  hour: "hour hours hr hrs h stunde stunden std heure heures hora horas ora ore uur godzin час часа часов",
  day: "day days d tag tage tagen jour jours j día días dia dias giorno giorni dag dagen dni день дня дней",
  week: "week weeks wk wks w woche wochen semaine semaines semana semanas settimana settimane weken неделю недели",
  month: "month months mo mos monat monate monaten mois mes meses mese mesi mês maand maanden месяц месяца месяцев",
  year: "year years yr yrs y jahr jahre jahren an ans année années año años anno anni ano anos jaar lat год года лет",
};

export const ONE = "a|an|one|einem|einer|un|une|una|um|uma|een";
export const AGO_BEFORE = "vor|il y a|hace|há";
export const AGO_AFTER = "ago|her|fa|geleden|temu|atrás|назад";
export const ROUGHLY = "about|over|almost|etwa|ca\\.|environ|plus d['’e]|más de|cerca de";

/** Labels of dates that are not when a post was written. */
export const JOINED_LABEL =
  /join|regist|since|last (seen|activ|visit|online|login|post|reply)|seit|angemeldet|beitritt|inscri|depuis|ingreso|desde|iscritt|birth|регистр/i;
export const EDITED_LABEL = /edit|updat|modifi|review|bearbeit|geändert|aktualis|édit|mis à jour|actualiz/i;
export const POSTED_LABEL =
  /post|publi|asked|answered|writ|verfasst|erstellt|geschrieben|veröffentlicht|envoy|enviado|»/i;

/** English is written month first, unless the page's language or domain names one of these countries. */
export const DAY_FIRST_COUNTRY = /[-_.](gb|uk|au|nz|ie|in|za|sg|de|at|ch|fr|be|es|it|nl|pt|br|pl|ru|eu)$/i;
