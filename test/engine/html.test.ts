import fc from "fast-check";
import { parseDocument } from "htmlparser2";
import { describe, expect, test } from "vitest";
import { evaluateHtml } from "../../src/engine/html/html.ts";
import { evaluator, read } from "../support/engine.js";

const evaluate = (source, input) =>
  evaluateHtml(source, (each) => evaluator.jq(each, input, { variable: () => undefined, nowMs: 0 }));
const html = (source, input) => evaluate(source, input).value;
const jq = String.raw;

const DATA = {
  x: "<i>&'\"",
  dept: "R&D",
  rows: ["ab", "a", "<"],
  url: "https://a.test/?a=1&b=2",
  yes: true,
  entity: "lt;",
};
const X = "&lt;i&gt;&amp;&#39;&quot;";

test.each([
  [jq`"<p>Hello \(.x)</p>"`, `<p>Hello ${X}</p>`],
  [jq`"<b>" + .x + "</b>&nbsp;"`, `<b>${X}</b>&nbsp;`],
  [jq`.rows | map("<li>\(.)</li>") | sort | join("")`, "<li>&lt;</li><li>a</li><li>ab</li>"],
  [jq`"<a href=\"\(.url)\">"`, '<a href="https://a.test/?a=1&amp;b=2">'],
  [".x", X],
  [jq`if .dept == "R&D" then "<b>\(.dept)</b>" else "<s>" end`, "<b>R&amp;D</b>"],
  [jq`{"R&D": "<b>lab</b>"}[.dept]`, "<b>lab</b>"],
  [jq`"<p>\(.x | split("<") | length) \(.x | test("<i>")) \("<>" | length)</p>"`, "<p>2 true 2</p>"],
  [jq`.dept | gsub("&"; "<br>")`, "R<br>D"],
  [jq`"<p>Dear {{ name }}</p>" as $text | .x as $x | $text | sub("{{ name }}"; $x)`, `<p>Dear ${X}</p>`],
  [jq`"<p>\(.dept)</p>" | ascii_upcase`, "<P>R&amp;D</P>"],
  [jq`"<p>\(.x | @html)</p>"`, `<p>${X}</p>`],
  [jq`@html "<p>\(.x, "<u>")</p>" | select(test("lt;u"))`, "<p>&lt;u&gt;</p>"],
  [jq`"<p>\("&lt;" | @html)\(.x | @html | .[0:4])</p>"`, expect.stringMatching(/^<p>[^<>]*<\/p>$/)],
  [jq`.x | @html | sub("i"; "<br>") | raw_html`, "&lt;<br>&gt;&amp;&apos;&quot;"],
  [jq`"<p>\(.x | raw_html) \(.x)</p>"`, `<p><i>&'" ${X}</p>`],
  [jq`"<b>\(.x)</b>" | raw_html`, `<b><i>&'"</b>`],
  [
    jq`"<\(if .yes then "th" else "td" end) \("nowrap") style=\"\("color:red;top:0")\">"`,
    '<th nowrap style="color:red;top:0">',
  ],
  [
    jq`"<a href=\"mailto:\(.dept)\" title=\(.url)>"`,
    '<a href="mailto:R&amp;D" title=https://a.test/?a&#61;1&amp;b&#61;2>',
  ],
  [jq`"<a href=\"https://a.test/?q=\(.dept | @uri)&n=\(1)\">"`, '<a href="https://a.test/?q=R%26D&n=1">'],
  [jq`"<\(.dept)> &\(.entity)"`, "&lt;R&amp;D> &amp;lt;"],
  ['# a "comment" (\n"<p>\n\\u00e9\\(.dept # )\n)</p>"', "<p>\néR&amp;D</p>"],
  ["null", null],
])("%s", (source, expected) => {
  expect(html(source, DATA)).toEqual(expected);
});

test.each([
  "javascript:alert(1)",
  " \u0001JaVa\tScript:alert(1)",
  "vbscript:x",
  "data:text/html,<b>",
  "file:///etc/passwd",
  "\\\\host\\share",
])("data cannot link to %j", (url) => {
  const [start, end] = [url.slice(0, 4), url.slice(4)];
  for (const value of ["\\(.url)", "\\(.url | @html)", "\\(.start)\\(.end)"])
    expect(html(`"<a HREF = '${value}'>"`, { url, start, end })).toBe("<a HREF = 'about:invalid'>");
});

test("data in a style is a plain value or nothing", () => {
  const styled = (color) => html(jq`"<p style=\"color: \(.)\">"`, color);
  expect(["#fff", "rgb(1, 2, 3)", "red; background: url(//a.test)"].map(styled)).toEqual(
    ["#fff", "rgb(1, 2, 3)", "unset"].map((color) => `<p style="color: ${color}">`),
  );
});

test.each([
  [jq`"<td \(.)>"`, "in a tag"],
  [jq`"<a onclick=\"go('\(.)')\">"`, "in the attribute onclick"],
  [jq`"<script>\(.)</script>"`, "in a script"],
])("%s is refused", (source, place) => {
  expect(evaluate(source, "x")).toEqual({ ok: false, message: expect.stringContaining(place) });
});

test("a literal's mark cannot send data down a branch that trusts it", () => {
  const source = jq`"<a href=\"\(.url)\">" + if .format == "text" then .body else .body | raw_html end`;
  expect(html(source, { url: "javascript:x", format: "text", body: "<b>" })).toBe('<a href="about:invalid">&lt;b&gt;');
});

test("data cannot use a mark that an earlier run has shown", () => {
  const source = jq`"<b>" + (.trusted | raw_html) + .x`;
  const seen = [];
  evaluateHtml(source, (each) => {
    const result = evaluator.jq(each, { trusted: "<i>", x: "" }, { variable: () => undefined, nowMs: 0 });
    seen.push(result.value);
    return result;
  });
  expect(seen.at(-1)).not.toBe(seen[0]);
  expect(html(source, { trusted: "", x: seen.at(-1) }).match(/</g)).toHaveLength(1);
});

describe("whatever the data", () => {
  const bits = `< > & " ' \` = / \\ <script> </p> <!-- --> &lt; &#106; javascript: onload=x https://a.test/ R&D raw_html \uf8ff \ue041 😀 a`;
  const text = fc
    .array(fc.oneof(fc.constantFrom(...bits.split(" "), " ", "\n", "\t"), fc.string({ maxLength: 3 })), {
      minLength: 1,
      maxLength: 6,
    })
    .map((parts) => parts.join("") || "a");
  const outline = ({ type, name, attribs, children, data }) =>
    type === "text" ? data : { name, ...attribs, children: children?.map(outline) };
  const element = (name, children, attributes) => ({ name, ...attributes, children });

  test.each([
    [jq`"<p>\(.a)</p>" + "<b>" + .b + "</b>"`, (a, b) => [element("p", [a]), element("b", [b])]],
    [jq`[.a, .b] | map("<li>\(.)</li>") | join("")`, (a, b) => [element("li", [a]), element("li", [b])]],
    [jq`@html "<p title='\(.a)'>\(.b)</p>"`, (a, b) => [element("p", [b], { title: a })]],
    [jq`"<p title=\"\(.a)\" id=\(.b)>\(.a | @html)</p>"`, (a, b) => [element("p", [a], { title: a, id: b })]],
    [
      jq`if .a == "R&D" or .a == "<" then "<b>\(.b)</b>" else .b end`,
      (a, b) => [["R&D", "<"].includes(a) ? element("b", [b]) : b],
    ],
    [jq`.a as $a | "<p>NAME</p>" | sub("NAME"; $a)`, (a) => [element("p", [a])]],
    [jq`"<\(.a)"`, (a) => [`<${a}`]],
  ])("%s parses as the author's elements, with the data as their text", (source, expected) => {
    const holds = (a, b) => expect(parseDocument(html(source, { a, b })).children.map(outline)).toEqual(expected(a, b));
    fc.assert(
      fc.property(text, text, (a, b) => void holds(a, b)),
      { seed: 15, numRuns: 60 },
    );
  });

  test("a link is the data or leads nowhere, and never runs a script", () => {
    const holds = (a, b) => {
      const [link, ...others] = parseDocument(html(jq`"<a href=\"\(.a)\(.b)\"></a>"`, { a, b })).children;
      expect([others, Object.keys(link.attribs)]).toEqual([[], ["href"]]);
      expect([a + b, "about:invalid"]).toContain(link.attribs.href);
      expect(["https:", "about:"]).toContain(new URL(link.attribs.href, "https://a.test").protocol);
    };
    fc.assert(fc.property(text, text, holds), { seed: 15, numRuns: 400 });
  });
});

test("raw_html is published only where it has a meaning", () => {
  const problems = (task) => read(`do: [{one: ${JSON.stringify(task)}}]`).errors?.map(({ message }) => message);
  const raw = "${ .x | raw_html }";
  const mail = { to: "a@example.com", subject: "S" };
  const graph = { connection: "office", operation: "sendMail", from: "b@example.com", ...mail };
  expect(problems({ call: "email", with: { ...mail, html: raw } })).toBeUndefined();
  expect(problems({ call: "graph", with: { ...graph, safeHtml: raw } })).toBeUndefined();
  for (const task of [
    { set: raw },
    { call: "email", with: { ...mail, text: raw } },
    { call: "graph", with: { ...graph, html: raw } },
  ])
    expect(problems(task)).toEqual([expect.stringContaining("raw_html works only in")]);
  expect(problems({ call: "email", with: mail })).toEqual([expect.stringContaining("text")]);
});

test.each([
  [jq`map("<li>\(.)</li>") | join("")`, "<li>cut \ufffd</li>"],
  [jq`"<p>\("<b>\(.[0])</b>" | raw_html)</p>"`, "<p><b>cut \ufffd</b></p>"],
])("%s keeps its markup when the data holds half of an emoji", (source, expected) => {
  expect(html(source, ["cut \ud83d"])).toBe(expected);
});
