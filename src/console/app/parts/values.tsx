import { Badge, type BadgeProps, Button, makeStyles, tokens } from "@fluentui/react-components";
import { CheckmarkRegular, CopyRegular } from "@fluentui/react-icons";
import { Fragment, type ReactNode, useEffect, useReducer, useState } from "react";
import { toJson } from "../../../base/json.ts";
import { useSession } from "../data/session.ts";
import { capitalised } from "../words/capitalised.ts";
import { dateAndTime, relative } from "../words/time.ts";
import { Row, Stack } from "./layout.tsx";
import { Message } from "./message.tsx";

const useStyles = makeStyles({
  value: {
    margin: 0,
    padding: "8px 12px",
    maxHeight: "420px",
    overflowY: "auto",
    whiteSpace: "pre-wrap",
    overflowWrap: "anywhere",
    fontFamily: tokens.fontFamilyMonospace,
    fontSize: tokens.fontSizeBase200,
    backgroundColor: tokens.colorNeutralBackground3,
    borderRadius: tokens.borderRadiusMedium,
  },
  facts: {
    display: "grid",
    gridTemplateColumns: "fit-content(40%) minmax(0, 1fr)",
    gap: "6px 24px",
    margin: 0,
    "& dt": { color: tokens.colorNeutralForeground3 },
    "& dd": { margin: 0, overflowWrap: "anywhere", whiteSpace: "pre-line" },
  },
  badge: { whiteSpace: "nowrap", flexShrink: 0 },
});

/** The service's time, which moves on while the page is open. */
export function useNowMs(everyMs = 10_000): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return useSession().nowMs();
}

/** "3 hours ago", with the date on hover. `isExact` shows the date, which a list of events needs. */
export function Time({ at, isExact }: { at: string; isExact?: boolean }) {
  const [near, exact] = [relative(at, useNowMs()), dateAndTime(at, { hasSeconds: true })];
  return (
    <time dateTime={at} title={isExact ? near : exact}>
      {isExact ? exact : near}
    </time>
  );
}

const COLOURS: Partial<Record<string, BadgeProps["color"]>> = {
  completed: "success",
  running: "brand",
  waiting: "brand",
  open: "brand",
  suspended: "warning",
  faulted: "danger",
  failed: "danger",
  terminated: "danger",
};

/** The usual statuses have a colour of their own. */
export function Status({ of, color = COLOURS[of] }: { of: string; color?: BadgeProps["color"] }) {
  return (
    <Badge appearance="tint" color={color ?? "subtle"} className={useStyles().badge} data-status={of}>
      {capitalised(of)}
    </Badge>
  );
}

/** Data as JSON, or a text as it is. */
export function Value({ of }: { of: unknown }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A long value is scrolled with the keyboard too.
    <pre className={useStyles().value} tabIndex={0}>
      {typeof of === "string" ? of : toJson(of, 2)}
    </pre>
  );
}

/** Labels with their values. One without a value is left out. */
export function Facts({ of }: { of: readonly (readonly [string, ReactNode])[] }) {
  const styles = useStyles();
  const given = [...of.entries()].filter(([, [, value]]) => value || value === 0);
  if (given.length === 0) return null;
  return (
    <dl className={styles.facts}>
      {given.map(([place, [label, value]]) => (
        <Fragment key={place}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  // Browsers have a clipboard only on https and on the user's own machine.
  if (!isSecureContext) return null;
  return (
    <Button
      icon={copied === text ? <CheckmarkRegular /> : <CopyRegular />}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
    >
      {copied === text ? "Copied" : "Copy"}
    </Button>
  );
}

export function ShownOnce({ text }: { text: string }) {
  return (
    <Stack>
      <Message intent="warning">Copy this now. It is not shown again.</Message>
      <Value of={text} />
      <Row>
        <CopyButton text={text} />
      </Row>
    </Stack>
  );
}
