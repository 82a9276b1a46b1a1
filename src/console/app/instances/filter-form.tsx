import { Button, type InputProps, Link } from "@fluentui/react-components";
import { ChevronDownRegular, ChevronUpRegular, DismissRegular, SearchRegular } from "@fluentui/react-icons";
import { type Ref, useState } from "react";
import { STATUSES } from "../../../kernel/instance/states.ts";
import { ignoreRepeatedClick } from "../data/commands.ts";
import { useReadAll } from "../data/reading.ts";
import { FieldGrid, SelectField, TextField } from "../parts/fields.tsx";
import { Row, Stack } from "../parts/layout.tsx";
import { capitalised } from "../words/capitalised.ts";
import { errorHeadline, SUSPENSIONS } from "../words/instances.ts";
import { conditionsOf, FILTER_LABELS, type FilterName, STANDARD_ERRORS } from "./filter.ts";
import type { FilterState, Typed } from "./use-filter.ts";

interface FieldProps {
  of: FilterState;
  name: FilterName;
}

const Text = ({ of, name, ...input }: FieldProps & Pick<InputProps, "type" | "placeholder"> & { label?: string }) => (
  <TextField
    label={FILTER_LABELS[name]}
    {...input}
    name={name}
    value={of.textOf(name)}
    onChange={(_event, { value }) => of.type({ [name]: value })}
  />
);

/** A link can give a time, which a date field would show as empty. */
const Day = ({ of, name }: FieldProps) => (
  <Text
    of={of}
    name={name}
    label={`${FILTER_LABELS[name]} (UTC)`}
    type={of.textOf(name).includes("T") ? "text" : "date"}
  />
);

/** Applies at once. A value that only the address has is offered too, so the field never reads "Any" falsely. */
function Choice({ of, name, options, also }: FieldProps & { options: (readonly [string, string])[]; also?: Typed }) {
  const value = of.textOf(name);
  const isListed = value === "" || options.some(([each]) => each === value);
  return (
    <SelectField
      label={FILTER_LABELS[name]}
      name={name}
      options={[["", "Any"], ...options, ...(isListed ? [] : [[value, value] as const])]}
      select={{ style: { width: "100%" } }}
      value={value}
      onChange={(_event, chosen) => of.apply({ ...also, [name]: chosen.value })}
    />
  );
}

function ErrorChoice({ of }: { of: FilterState }) {
  const [isOwn, setOwn] = useState(false);
  const options = STANDARD_ERRORS.map((type) => [type, errorHeadline({ type })] as const);
  return (
    <div>
      {isOwn ? (
        <Text of={of} name="errorType" placeholder="https://example.com/errors/late" />
      ) : (
        <Choice of={of} name="errorType" options={options} />
      )}
      <Link as="button" type="button" style={{ fontSize: "12px", paddingBlock: "4px" }} onClick={() => setOwn(!isOwn)}>
        {isOwn ? "Choose from the list" : "Type a workflow's own error type"}
      </Link>
    </div>
  );
}

function Applied({ of }: { of: FilterState }) {
  const conditions = conditionsOf(of.applied);
  if (conditions.length === 0) return null;
  return (
    <>
      {conditions.map(({ words, without }) => (
        <Button
          key={words}
          size="small"
          shape="circular"
          icon={<DismissRegular />}
          iconPosition="after"
          aria-label={`Remove the filter ${words}`}
          style={{ overflowWrap: "anywhere" }}
          onClickCapture={ignoreRepeatedClick}
          onClick={() => of.show(without)}
        >
          {words}
        </Button>
      ))}
      <Button size="small" appearance="subtle" onClickCapture={ignoreRepeatedClick} onClick={() => of.show({})}>
        Clear all
      </Button>
    </>
  );
}

export function FilterForm({ of, ref }: { of: FilterState; ref: Ref<HTMLFormElement> }) {
  const [hasMore, setMore] = useState(false);
  const workflows = useReadAll("GET /workflows", { query: { limit: 1000 } }).data ?? [];
  const chosen = workflows.filter(({ name }) => [name, ""].includes(of.textOf("workflow")));
  const versions = new Set(chosen.flatMap((each) => each.versions.map(({ version }) => version)));
  return (
    <form
      ref={ref}
      aria-label="Filter"
      onSubmit={(event) => {
        event.preventDefault();
        of.apply();
      }}
    >
      <Stack>
        <FieldGrid>
          <Choice of={of} name="status" options={STATUSES.map((each) => [each, capitalised(each)])} />
          <Choice of={of} name="workflow" options={workflows.map(({ name }) => [name, name])} also={{ version: "" }} />
          <Text of={of} name="idPrefix" />
          <Text of={of} name="subject" placeholder="The whole subject" />
          {hasMore && (
            <>
              <Choice of={of} name="version" options={[...versions].map((each) => [each, each])} />
              <Text of={of} name="label" placeholder="region:north" />
              <Day of={of} name="from" />
              <Day of={of} name="to" />
              <Choice of={of} name="reason" options={Object.entries(SUSPENSIONS)} />
              <ErrorChoice of={of} />
              <Text of={of} name="parent" placeholder="The id of the parent instance" />
            </>
          )}
        </FieldGrid>
        <Row>
          <Button type="submit" appearance="primary" icon={<SearchRegular />}>
            Filter
          </Button>
          <Button
            appearance="subtle"
            icon={hasMore ? <ChevronUpRegular /> : <ChevronDownRegular />}
            aria-expanded={hasMore}
            onClick={() => setMore(!hasMore)}
          >
            More filters
          </Button>
          <Applied of={of} />
        </Row>
      </Stack>
    </form>
  );
}
