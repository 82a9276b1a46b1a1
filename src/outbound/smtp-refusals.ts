// Tells the refusals of a mail server that will pass from those that will not.
import type { Posted } from "./mail.ts";

export interface SmtpError {
  code?: string;
  command?: string;
  message?: string;
  response?: string;
  responseCode?: number;
  recipient?: string;
  rejectedErrors?: SmtpError[];
}

/** Exchange Online answers some overloads with 554. Only the enhanced code or the text tells them from a final refusal. */
const OVERLOAD =
  /^\d{3}[ -](?:4\.\d+\.\d+|5\.3\.2|5\.4\.5)\b|transient|throttl|overload|busy|thread limit|concurrent connection|try again later/i;

/** The sender's mailbox is full, has sent all that it may today, or may not send. The recipient is not at fault. */
const SENDER_AT_FAULT =
  /^530|Submission\.Exception:(?:\w*QuotaExceeded|SendAsDenied)|^\d{3}[ -]5\.(?:7\.60|2\.25[1-3])\b/;

const TOO_LARGE = 552;

/** A refusal of the login or the sender is the operator's to mend, and the mail waits for that. */
function isFinal({ command, response = "", responseCode = 0 }: SmtpError): boolean {
  const isAboutMail = command === "RCPT TO" || command === "DATA" || responseCode === TOO_LARGE;
  // A reply may quote an address, which can hold any word.
  const words = response.replaceAll(/\S*@\S*/g, "");
  return responseCode >= 500 && isAboutMail && !OVERLOAD.test(words) && !SENDER_AT_FAULT.test(words);
}

/** Tenants read this, so it names neither the server nor the login. */
function explanationOf({ code, command, message = "", response, responseCode }: SmtpError): string {
  if (code === "EAUTH" && !responseCode)
    return "Weir could not get a token for the mail server. The service's log says why.";
  if (code === "EAUTH") return "The mail server refused the operator's login.";
  if (code === "ETLS") return "The mail server did not agree to TLS, so nothing was sent to it.";
  if (/certificate/i.test(message) && !response)
    return "The mail server's certificate is not trusted, so nothing was sent to it.";
  if (command === "RCPT TO") return "The mail server refused the recipient.";
  if (command === "MAIL FROM") return "The mail server refused the sender.";
  return response
    ? "The mail server refused the mail."
    : "Weir could not reach the mail server, or lost the connection.";
}

export function problemsOf(error: SmtpError): Posted {
  const { code, response = "", responseCode, recipient, rejectedErrors } = error;
  if (rejectedErrors) return rejectedErrors.flatMap(problemsOf);
  const enhancedCode = /^\d{3}[ -](\d\.\d+\.\d+)\b/.exec(response)?.[1];
  const detail = [code, responseCode, enhancedCode].filter(Boolean).join(" ");
  const explanation = `${explanationOf(error)} (${detail})`;
  return [{ isFinal: isFinal(error), detail, explanation, to: recipient ? [recipient] : undefined }];
}
