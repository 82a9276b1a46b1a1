import { capitalised } from "../../words/capitalised.ts";

/** "Send an email" gives `sendEmail`. */
export function nameFor(label: string): string {
  const all = label.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = all.filter((word) => !["a", "an", "the"].includes(word));
  return (telling.length > 0 ? telling : all).map((word, at) => (at === 0 ? word : capitalised(word))).join("");
}

/** `sendEmail` gives "Send email", and SharePoint's `Due_x0020_Date` "Due Date". */
export const nameInWords = (name: string) =>
  capitalised(
    name
      .replace(/_x([\da-f]{4})_/gi, (_all, code) => String.fromCharCode(Number.parseInt(code, 16)))
      .replace(/(?<=\p{Ll})(\p{Lu}(?=\p{Ll})|\d+$)/gu, (start) => ` ${start.toLowerCase()}`)
      .replaceAll("_", " "),
  );

/** A step's name on its card. One that has its own word breaks, as `Get_PDF_file` has, keeps its capitals. */
export const stepInWords = (name: string) =>
  /[_ ]/.test(name) ? capitalised(name.replaceAll("_", " ").trim()) || name : nameInWords(name);

/** `name`, or else the first of `name2`, `name3` and so on that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let count = 1;
  while (isTaken(count === 1 ? name : name + count)) count++;
  return count === 1 ? name : name + count;
}
