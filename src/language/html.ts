// What publishing and running agree on about an argument whose expression gives HTML.

export const MAX_HTML_LENGTH = 500_000;

/** Only such an expression can call `raw_html`. It changes no text, and only says that its input is markup. */
export const withRawHtml = (source: string) => (source.includes("raw_html") ? `def raw_html: .; ${source}` : source);
