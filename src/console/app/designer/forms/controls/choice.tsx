import { Select } from "@fluentui/react-components";
import { type Json, textOrJson, toJson } from "../../../../../base/json.ts";
import { type Aria, type ControlProps, Labelled } from "../labelled.tsx";
import { useSlot } from "../slot.tsx";
import { OrValue } from "./text.tsx";

/** A value and its words. `undefined` leaves the field out. */
export type Option<Value = Json | undefined> = readonly [Value, string];

export const YES_OR_NO: Option[] = [
  [true, "Yes"],
  [false, "No"],
];

const indexIn = (options: readonly Option[], value: Json | undefined) =>
  options.findIndex(([each]) => toJson(each) === toJson(value));

interface ChooserProps<Value> {
  aria: Aria;
  options: readonly Option<Value>[];
  value: Json | undefined;
  onChange(value: Value): void;
}

export function Chooser<Value extends Json | undefined>({ aria, options, value, onChange }: ChooserProps<Value>) {
  const chosen = indexIn(options, value);
  return (
    <Select
      {...aria}
      value={chosen}
      onChange={(_event, data) => {
        const option = options[Number(data.value)];
        if (option) onChange(option[0]);
      }}
    >
      {chosen < 0 && <option value={-1}>{value === undefined ? "Choose…" : textOrJson(value)}</option>}
      {options.map(([each, words], index) => (
        <option key={toJson(each) ?? ""} value={index}>
          {words}
        </option>
      ))}
    </Select>
  );
}

export interface ChoiceProps extends ControlProps {
  options: readonly Option[];
  /** The language takes no expression here. */
  isFixed?: boolean;
}

export function ChoiceControl({ options, isFixed, ...field }: ChoiceProps) {
  const { value, set } = useSlot(field.path);
  const canBeEmpty = !field.isRequired && indexIn(options, undefined) < 0;
  const all: readonly Option[] = canBeEmpty ? [[undefined, "Not set"], ...options] : options;
  const canShow = typeof value !== "string" || indexIn(options, value) >= 0;
  return (
    <Labelled {...field}>
      {(aria) => {
        const chooser = <Chooser aria={aria} options={all} value={value} onChange={(next) => set(next)} />;
        if (isFixed) return chooser;
        return (
          <OrValue {...{ aria, value, canShow }} label={field.label} onChange={set}>
            {chooser}
          </OrValue>
        );
      }}
    </Labelled>
  );
}
