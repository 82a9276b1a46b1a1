// Random jq programs, patterns and values, on which the compiled jq is compared with the real one.
import fc from "fast-check";
import { BUILT_INS } from "../../src/sandbox/jq/compiled/built-ins/all.ts";

const oneOf = (list) => fc.constantFrom(...list);
const lines = (text) => text.trim().split(/\s*\n\s*| {2,}/);

const NUMBERS = [0, 0, 1, 1, -1, 2, 3, 7, -7, 0.1, 2.5, -2.5, 1e-5, 1e15, 1e17, 1e308, 2 ** 53, 2n ** 53n + 1n];
const TEXTS = [
  "",
  "a",
  "a",
  "b",
  "ab",
  "a,B a",
  " a\n",
  "1",
  "1.50",
  "-0",
  "1e3",
  " 1",
  "YQ==",
  "[1.0]",
  '{"b":[1],"a":2}',
];
const ODD_TEXTS = ["é", "\uffff", "😀", "a😀b", "<'&\">\\\t\x7f", "\0", "%Y-%m-%d %T", "nan"];
const scalar = fc.oneof(oneOf([null, true, false]), oneOf(NUMBERS), oneOf(TEXTS), oneOf([...TEXTS, ...ODD_TEXTS]));
const key = oneOf(["a", "a", "a", "b", "b", "key", "value", "name", "__proto__", "length", "1"]);

export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: "medium" },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));

const ATOMS = lines(String.raw`
  .  .  .a  .b  .a.b  .a?  .a.b?  .length  .__proto__  ."a"  .a."b"  .["a"]  .[0]  .[1]  .[-1]  .[-4]  .a.[0]  ..
  .[]  .[]?  .[]?  .a[]?  .[1:]  .[:-1]  .[1:2]?  $v  $v  $v.a  $v[0]  $v[-1]  $v[]?  .[$v]  .[$v.a]  $x  $x  f
  0  1  2  -1  2.5  1.0  1.50  1e2  .5  007  (0 - 1)  (1, 2)  empty  null  true  false  now
  "a"  "b"  "1"  ","  ""  "é\n"  "\u00e9\ud83d\ude00"  "__proto__"  []  ["a"]  [0]  ["a", 0]  [["a"], ["b", 1]]  [3, 1, 2]
  {}  {a}  {"b"}  {$v}  {b: 1, "1": 2}  {if: 1,}  length  tostring  tojson  type  keys_unsorted  error`);

export const OPERATORS = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", " and ", " or ", "//", "|", ","];

/** In a shape, #0 to #2 stand for programs, and #p for one that names places. */
const FORMS = lines(String.raw`
  (#0)  (#0)  -#0  [#0]  [#0, #1]  {a: #0, b: #1}  {(#0): #1}  {"k\(#0)": #1}  {$v: #0}  "x\(#0)y\(#1)"  @uri "?\(#0)"
  #0[#1]  (#0)[#1]?  (#0)[#1:#2]  (#0)[]  #0.a  #0?  (#0)?  (#0)?  try #0  try (#0) catch #1  try error(#0) catch #1
  if #0 then #1 else #2 end  if #0 then #1 end  if #0 then 1 elif #1 then #2 end
  #0 as $x | #1  #0 as $v | #1  (#0) as [$x, $v] | #1  (#0) as {a: $x, $v} | #1  (#0) as {$v: [$x], "b": $y} | #1
  reduce (#0) as $x (#1; #2)  reduce (#0) as [$x] (0; #1)  reduce (#0, #1) as $x ([]; . + [#2])
  reduce (#0, #1) as $x (.; .[$x] += (#2))  reduce (#0, #1) as $x ($v; .a[$x] = (#2))  reduce (#0, #1) as $x (.; . + $x)
  foreach (#0) as $x (#1; #2)  foreach (#0, 1) as $x (0; #1; #2)  label $out | #0, break $out, #1
  label $out | try (#0, break $out) catch 5  def f: #0; #1  def g(f): #0; g(#1)  def g($x; f): #0, x; g(#1; #2)
  def length: #0; #1  def empty: .a; #0  def select(f): .b; #0
  #p = #0  #p |= #0  #p += #0  #p -= #0  #p *= #0  #p /= #0  #p %= #0  #p //= #0  (#p) |= (#0)  (#p, #p) |= [., #0]
  (#p) = (#0)  (#p) |= empty  del(#p)  del(#p, #p)  path(#p)  pick(#p)
  field(#0)  required_field(#0)  is_equal(#0; #1)  includes(#0)  #0 | size  #0 | is_empty  #0 | to_text  plus(#0; #1)`);

const PLACES = lines(`
  .  .a  .a  .b  .a.b  .a?  .[0]  .[2]  .[-1]  .a[1]  .[]  .[]?  .[]?  ..  ."1"  .__proto__  .[$v]  .[1:]  first  last
  empty  values  numbers  objects  $v  getpath(["a", "b"])`);
const PLACE_FORMS = lines(`
  #p | #p  (#p | #p)  (#p, #p)  (#p)?  (#p)[#0]  first(#p)  (#p | select(#0))  (#p // #p)
  if #0 then #p else #p end  (#0 as $x | #p)`);

/** These could run for ever, or take a pattern. They get arguments of their own. */
const TAMED = lines(`
  limit(4; recurse(#0))  limit(4; recurse(.[]?; #0))  limit(3; while(#0; #1))  limit(5; range(#0))
  limit(5; range(#0; #1))  limit(5; range(#0; #1; #2))  (0 | until(. > 2; . + (1, 2)))  until(true, #0; empty)`);
const CALLS = Object.keys(BUILT_INS)
  .filter((each) => !/^(recurse\/[12]|while|until|range)/.test(each))
  .map((each) => each.split("/"))
  .map(([name, arity]) => (arity === "0" ? name : `${name}(${["#0", "#1", "#2"].slice(0, arity).join("; ")})`))
  .concat(TAMED);

function filled(shapes, parts, places = fc.constant([])) {
  return fc
    .tuple(oneOf(shapes), parts, parts, parts, places)
    .map(([shape, first, second, third, left], at = 0) =>
      shape.replace(/#([012p])/g, (_, which) => (which === "p" ? left[at++ % 2] : [first, second, third][which])),
    );
}

const pairOf = (each) => fc.tuple(each, each);
const atom = oneOf(ATOMS);
const place = fc.oneof(oneOf(PLACES), filled(PLACE_FORMS, atom, pairOf(oneOf(PLACES))));

const around = (inner) =>
  fc.oneof(
    filled([...OPERATORS.flatMap((each) => [`#0 ${each} #1`, `#0${each}#1`]), ...Array(8).fill("#0 | #1")], inner),
    { weight: 2, arbitrary: filled(FORMS, inner, pairOf(place)) },
    filled(CALLS, inner),
  );

const small = around(atom);
const medium = around(fc.oneof(atom, small));

/** `f` calls no function of the program's, so nothing recurses. */
const whole = (body) => body.map((text) => `def f: .a?; 1 as $x | ${text}`);

export const program = whole(fc.oneof(small, medium, around(fc.oneof(atom, medium)))).filter(
  (text) => !/def (f|length|empty): .*\b\1\b.*;/.test(text.slice(6)),
);

/** A random argument is seldom a pattern, its flags or a path. */
const fitting = (shape) =>
  shape
    .replace(/^(g?sub)\(#0; #1/, '$1("(?<a>a)|b"; "<\\(.a)>"')
    .replace(/^(g?sub.*)#2/, '$1"i"')
    .replace(/^(test|match|capture|scan|splits?)\(#0; #1/, '$1("(?<a>a)|b"; "gi"')
    .replace(/^(test|match|capture|scan|splits)\(#0/, '$1("(?<a>a)|b"')
    .replace(/^(getpath|setpath)\(#0/, "$1([#0]")
    .replace("delpaths(#0", "delpaths([[#0], [#1, #2]]");

/** Each form and function by itself. */
export const SHAPES = [...new Set([...FORMS, ...CALLS.map(fitting), ...OPERATORS.map((each) => `#0 ${each} #1`)])];

const argument = fc.oneof(
  oneOf([".", "$v", ".[]?", "1", '"a"']),
  oneOf(ATOMS.filter((each) => !/^(length|empty|f)$/.test(each))),
);

/** The shape with plain arguments. */
export const programOf = (shape) => whole(filled([shape], argument, pairOf(place)));

const PIECES = lines(String.raw`
  a  a  b  b  A  .  é  ,  \.  \n  \d  \w  \s  \W  \S  \b  \B  ^  $  \A  \z  \Z  [ab]  [^a]  [a-c1]  [-a]  [a-]  [\w.-]
  [^\s,]  [A-a]  [\]]  ]  }  -  \1  [[:alpha:]]  \h  {`);
const REPEATS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{2,}", "{0,2}?", "++", "{,2}"];
const GROUPS = ["(#)", "(#)", "(?:#)", "(?<x>#)", "(?<y>#)", "(?=#)", "(?!#)"];

export const { pattern } = fc.letrec((tie) => ({
  piece: fc.oneof(
    { maxDepth: 2 },
    { weight: 3, arbitrary: oneOf(PIECES) },
    fc.tuple(oneOf(GROUPS), tie("pattern")).map(([group, inner]) => group.replace("#", () => inner)),
  ),
  pattern: fc
    .array(fc.tuple(tie("piece"), oneOf(REPEATS), oneOf(["", "", "", "|"])), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.flat().join("")),
}));

export const subject = fc.string({ unit: oneOf([..."aaaabbbAB1 ,.-]\n\ré"]), maxLength: 7 });
