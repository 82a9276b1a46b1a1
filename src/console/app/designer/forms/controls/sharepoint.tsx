// The connection, site, list and columns of a SharePoint step or trigger.
import { Link } from "@fluentui/react-components";
import { useState } from "react";
import { isObject, type JsonObject, objectIn } from "../../../../../base/json.ts";
import { useReadAll } from "../../../data/reading.ts";
import { useSession } from "../../../data/session.ts";
import { Quiet } from "../../../parts/layout.tsx";
import { type Path, useDraft } from "../../draft.ts";
import { objectAt } from "../../steps/places.ts";
import { valueInWords } from "../../steps/summary.ts";
import { triggerFilters } from "../../steps/triggers.ts";
import { type ControlProps, Group, Labelled, Rows } from "../labelled.tsx";
import { useColumns, useLists, useSites } from "../lookups.ts";
import { useSlot } from "../slot.tsx";
import type { Column } from "../values/outputs.ts";
import { ChoiceControl, Chooser, YES_OR_NO } from "./choice.tsx";
import { LookupControl } from "./lookup.tsx";
import { AnyControl, MappingControl } from "./mapping.tsx";
import { ValueBox } from "./text.tsx";

const PLACE = ["connection", "site", "list"] as const;

/** The place that the field at `path` belongs to. A copy's `to` has what it leaves out from the step around it. */
function usePlace(path: Path): JsonObject {
  const { definition } = useDraft();
  return { ...objectAt(definition, path.slice(0, -2)), ...objectAt(definition, path.slice(0, -1)) };
}

function useOwnColumns(path: Path) {
  const place = usePlace(path);
  return useColumns([place])(place);
}

export function ConnectionControl({ hasList, ...field }: ControlProps & { hasList?: boolean }) {
  const { definition, change } = useDraft();
  const connections = useReadAll("GET /connections", {}, { enabled: useSession().may("admin") });
  const [place, [trigger]] = [usePlace(field.path), triggerFilters(definition)];
  const canCopy = hasList && PLACE.every((name) => place[name] === undefined && trigger?.[name] !== undefined);
  const copy = () => change(...PLACE.map((name) => [[...field.path.slice(0, -1), name], trigger?.[name]] as const));
  const hint =
    connections.data?.length === 0 ? "This scope has no connection yet. Add one under Connections." : undefined;
  return (
    <Rows>
      <LookupControl
        {...field}
        hint={hint}
        from={connections}
        found={connections.data?.map(({ name }) => ({ value: name }))}
      />
      {canCopy && (
        <Quiet>
          <Link inline onClick={copy}>
            Use the trigger's list, {valueInWords(trigger?.list)}
          </Link>
        </Quiet>
      )}
    </Rows>
  );
}

const CANNOT_SEARCH =
  "This connection may not search for sites, as is so with Sites.Selected. Open the site in your browser, and paste its address here.";

export function SiteControl(field: ControlProps) {
  const place = usePlace(field.path);
  const [typed, setTyped] = useState("");
  const all = useSites(place, "*");
  // The first answer is searched in the browser, unless it was cut short.
  const sites = useSites(place, all.data?.hasMore && /^[^/:]{2,200}$/.test(typed) ? typed : "*");
  const hint = all.data?.canSearch === false ? CANNOT_SEARCH : "Pick a site, or paste its address.";
  const found = sites.data?.items.map(({ title, url }) => ({ value: url, title }));
  return <LookupControl {...field} hint={hint} from={sites} found={found} onSearch={setTyped} />;
}

export function SiteListControl({ isLibrary, ...field }: ControlProps & { isLibrary?: boolean }) {
  const lists = useLists(usePlace(field.path));
  const found = lists.data?.items.filter((each) => each.isLibrary || !isLibrary).map(({ title }) => ({ value: title }));
  return (
    <LookupControl {...field} label={isLibrary ? "Library" : field.label} hint={undefined} from={lists} found={found} />
  );
}

/** A column goes by its title, unless another one has the same. */
const nameOf = ({ name, title }: Column, all: Column[]) =>
  all.some((other) => other.name !== name && [other.name, other.title].includes(title)) ? name : title;

export function ColumnControl({ isOrder, ...field }: ControlProps & { isOrder?: boolean }) {
  const columns = useOwnColumns(field.path);
  const found = columns?.data?.items.flatMap((column, _at, all) => {
    const value = nameOf(column, all);
    return isOrder ? [{ value }, { value: `${value} desc`, title: `${column.title}, highest first` }] : [{ value }];
  });
  return <LookupControl {...field} from={columns} found={found} />;
}

const PLACEHOLDERS: Record<string, string> = {
  person: "An email address",
  date: "Such as 2030-07-05",
  dateTime: "Such as 2030-07-05T16:30",
};

function ColumnValue({ column, path }: { column: Column; path: Path }) {
  const { title: label, type, choices, isMultiple, description } = column;
  const field = { path, label, hint: description ?? undefined };
  const { value } = useSlot(path);
  if (value === null) return <ChoiceControl {...field} options={[[null, "Empty the column"]]} />;
  if (type === "boolean") return <ChoiceControl {...field} options={YES_OR_NO} />;
  if (choices && !isMultiple) return <ChoiceControl {...field} options={choices.map((each) => [each, each])} />;
  return (
    <AnyControl
      {...field}
      takes={type === "number" ? "any" : "value"}
      isLong={type === "note"}
      placeholder={PLACEHOLDERS[type]}
    />
  );
}

/** A field for each column that can be written. One that is left empty is not sent. */
export function ColumnValuesControl(field: ControlProps) {
  const columns = useOwnColumns(field.path);
  const { value } = useSlot(field.path);
  const all = columns?.data?.items ?? [];
  const written = objectIn(value);
  const writable = all
    .filter(({ isReadOnly }) => !isReadOnly)
    .map((column) => ({ column, key: Object.hasOwn(written, column.name) ? column.name : nameOf(column, all) }));
  const rows = writable.map(({ column, key }) => (
    <ColumnValue key={column.name} column={column} path={[...field.path, key]} />
  ));
  const fixed = writable.length > 0 ? { names: writable.map(({ key }) => key), rows } : undefined;
  const hint = fixed
    ? "A column that you leave empty is not written."
    : "Once a list is picked, its columns appear here.";
  return <MappingControl {...field} hint={hint} noun="column" fixed={fixed} />;
}

const TESTS = Object.entries({
  eq: "is",
  ne: "is not",
  gt: "is more than",
  ge: "is at least",
  lt: "is less than",
  le: "is at most",
  startsWith: "starts with",
});

function ColumnTest({ autoFocus, takes, ...field }: ControlProps & { autoFocus: boolean; takes: "any" | "value" }) {
  const { value, set } = useSlot(field.path);
  const tests = Object.entries(isObject(value) ? value : { eq: value });
  const [[test, operand] = []] = tests;
  if (tests.length !== 1 || !TESTS.some(([each]) => each === test) || typeof operand === "object")
    return <AnyControl {...field} />;
  return (
    <Labelled {...field}>
      {(aria) => (
        <Group aria={aria}>
          <Chooser
            aria={{ "aria-label": `Comparison for ${field.label}` }}
            options={TESTS}
            value={test}
            onChange={(next) => set({ [next]: operand ?? "" })}
          />
          <ValueBox
            {...{ aria, autoFocus, takes }}
            label={field.label}
            value={operand === "" ? undefined : operand}
            onChange={(next) => set({ [String(test)]: next ?? "" })}
          />
        </Group>
      )}
    </Labelled>
  );
}

export function WhereControl(field: ControlProps) {
  const all = useOwnColumns(field.path)?.data?.items ?? [];
  const takesOf = (name: string) => {
    const column = all.find((each) => [each.name, each.title].includes(name));
    return column && !["number", "boolean"].includes(column.type) ? "value" : "any";
  };
  const suggestions = all
    .filter(({ type, isMultiple }) => type !== "note" && !isMultiple)
    .map((each) => nameOf(each, all));
  return (
    <MappingControl
      {...field}
      noun="column"
      suggestions={suggestions}
      start={{ eq: "" }}
      entry={(props) => <ColumnTest {...props} takes={takesOf(props.label)} />}
    />
  );
}
