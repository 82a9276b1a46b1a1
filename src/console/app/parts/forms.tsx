import { type ComponentProps, type ReactNode, useState } from "react";
import { messageOf } from "./loading.tsx";

/** Runs one request at a time, and keeps what came of it. */
export function useRequest() {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string; result?: ReactNode }>({});
  async function run(request: () => Promise<ReactNode> | Promise<void>) {
    setState({ isBusy: true });
    setState(
      await request().then(
        (result) => ({ result: result ?? undefined }),
        (error: unknown) => ({ error: messageOf(error) }),
      ),
    );
  }
  const outcome = state.error ? (
    <p role="alert">{state.error}</p>
  ) : (
    state.result && <div role="status">{state.result}</div>
  );
  return { isBusy: state.isBusy, outcome, run };
}

export function Action({
  label,
  act,
  ask,
  ...rest
}: { label: string; act(): Promise<unknown>; ask?: string } & ComponentProps<"button">) {
  const { isBusy, outcome, run } = useRequest();
  const onClick = () => (ask === undefined || confirm(ask)) && run(async () => void (await act()));
  return (
    <>
      <button type="button" {...rest} disabled={isBusy || rest.disabled} onClick={onClick}>
        {label}
      </button>
      {outcome}
    </>
  );
}

export const typedIn = (form: HTMLFormElement, submitter?: HTMLElement | null) =>
  new URLSearchParams(
    [...new FormData(form, submitter)].flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
  );

interface FormProps {
  /** The buttons. With several, the one pressed is the field `action`, and only the first needs the required fields. */
  action: string | string[];
  submit(fields: Record<string, string>, typed: URLSearchParams): Promise<ReactNode> | Promise<void>;
  children: ReactNode;
}

export function Form({ action, submit, children }: FormProps) {
  const { isBusy, outcome, run } = useRequest();
  const onSubmit: ComponentProps<"form">["onSubmit"] = (event) => {
    event.preventDefault();
    const typed = typedIn(event.currentTarget, event.nativeEvent.submitter);
    void run(() => submit(Object.fromEntries(typed), typed));
  };
  return (
    <form onSubmit={onSubmit}>
      {Array.isArray(action) && <input type="submit" disabled hidden />}
      <div className="fields">{children}</div>
      <div className="row">
        {[action].flat().map((each, index) => (
          <button
            key={each}
            type="submit"
            name="action"
            value={each}
            className={index === 0 ? "primary" : undefined}
            formNoValidate={index > 0}
            disabled={isBusy}
          >
            {each}
          </button>
        ))}
      </div>
      {outcome}
    </form>
  );
}

export function Input({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input autoComplete="off" {...rest} />
    </label>
  );
}

export function Text({ label, ...rest }: { label: string } & ComponentProps<"textarea">) {
  return (
    <label>
      {label}
      <textarea rows={3} {...rest} />
    </label>
  );
}

export function Choice({
  label,
  options,
  ...rest
}: { label: string; options: readonly string[] } & ComponentProps<"select">) {
  return (
    <label>
      {label}
      <select {...rest}>
        {options.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
    </label>
  );
}

export const listIn = (text = "") => text.split(/[\s,;]+/).filter(Boolean);
