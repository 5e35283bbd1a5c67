/** Query parameters that never change what a page says. Names are matched without regard to case. */

export const TRACKING_PARAMETER =
  /^(utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok)$/i;

/** Always a session id, whatever the value. */
export const SESSION_PARAMETER =
  /^(phpsessid|jsessionid|aspsessionid\w*|sessionid|session_id|sessid|oscsid|zenid|cfid|cftoken)$/i;

/** phpBB's `sid` and vBulletin's `s`. Other sites use these names for a story or a search, so the value decides. */
export const SESSION_PAIR = /^(sid|s)=[0-9a-f]{32}$/i;

/** Java's `;jsessionid=`, and the `/(S(...))` that ASP.NET puts before the path. */
export const SESSION_IN_PATH = /;jsessionid=[^/]*|\/\(S\([a-z0-5]{24}\)\)(?=\/)/gi;
