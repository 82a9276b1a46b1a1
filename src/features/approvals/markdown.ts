// An approval's details as HTML, for its page, its mails and the console. The text may come from anybody.
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true });

markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

// Headings start below the title of the page, and skip no level, since a screen reader finds its way by them.
markdown.core.ruler.push("heading_levels", ({ tokens, env }) => {
  let above: string[] = [];
  for (const token of tokens.filter(({ type }) => type.startsWith("heading_"))) {
    if (token.nesting === 1) above = [...above.filter((tag) => tag < token.tag), token.tag];
    token.tag = `h${Math.min(Number(env.firstHeading) + above.length - 1, 6)}`;
  }
});

// The page's content security policy allows no `style` attribute.
markdown.core.ruler.push("cell_alignment", ({ tokens }) => {
  for (const token of tokens.filter(({ type }) => type === "th_open" || type === "td_open")) {
    const side = /left|center|right/.exec(String(token.attrGet("style")))?.[0];
    token.attrs = side ? [["align", side]] : null;
  }
});

// Loading an image would tell its server who reads the request, and when. So it becomes a link.
markdown.renderer.rules.image = (tokens, index, options, env, renderer) => {
  const { escapeHtml } = markdown.utils;
  const url = String(tokens[index]?.attrGet("src"));
  const text = escapeHtml(renderer.renderInlineAsText(tokens[index]?.children ?? [], options, env) || url);
  const isInLink = tokens[index - 1]?.type === "link_open";
  return isInLink || url === "" ? text : `<a href="${escapeHtml(url)}">${text}</a>`;
};

// A wide table scrolls by itself, also by keyboard.
markdown.renderer.rules.table_open = () => '<div class="scroll" role="group" aria-label="Table" tabindex="0"><table>';
markdown.renderer.rules.table_close = () => "</table></div>\n";

/** The result is safe to put into a page: HTML in the text stays text, and links are http, https or mailto. */
export const renderMarkdown = (text: string, firstHeading = 2): string => markdown.render(text, { firstHeading });
