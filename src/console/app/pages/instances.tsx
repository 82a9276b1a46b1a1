import { toJson } from "../../../base/json.ts";
import type { InstanceSummary, Operation } from "../../../client/index.ts";
import { SUSPENSION_REASONS } from "../../../kernel/instance/states.ts";
import { Badge, count, Pages, Table, Time } from "../parts/display.tsx";
import { Action, Choice, Form, Input } from "../parts/forms.tsx";
import { Loaded, useLoad } from "../parts/loading.tsx";
import { addressOf, useAddress, useSession } from "../session.ts";

type Status = InstanceSummary["status"];

const ACTIVE: Status[] = ["pending", "running", "waiting"];
const STATUSES: Status[] = [...ACTIVE, "suspended", "completed", "faulted", "cancelled", "terminated"];

export function actionsFor(status: Status | undefined): Operation["action"][] {
  if (status === undefined) return ["resume", "retry", "suspend", "cancel", "terminate"];
  if (status === "suspended") return ["resume", "cancel", "terminate"];
  return status === "faulted" ? ["retry"] : ACTIVE.includes(status) ? ["suspend", "cancel", "terminate"] : [];
}

export function Command({ id, action, done }: { id: string; action: Operation["action"]; done(): void }) {
  const { scope } = useSession();
  const ask =
    action === "cancel" || action === "terminate"
      ? `This cannot be undone. Do you want to ${action} ${id}?`
      : undefined;
  return (
    <Action label={action} ask={ask} act={() => scope.request(`POST /instances/{id}/${action}`, { id }).then(done)} />
  );
}

function Progress({ id }: { id: string }) {
  const { scope } = useSession();
  return (
    <Loaded from={useLoad(() => scope.request("GET /operations/{id}", { id }), [id], 1000)}>
      {({ action, status, total, done, failed, skipped, failures }) => (
        <div role="status">
          <progress
            max={total || 1}
            value={status === "completed" ? total || 1 : total === null ? undefined : done + failed + skipped}
          />
          Bulk {action} {status}: {count(done)} done, {count(failed)} failed. {failures[0]?.detail}
        </div>
      )}
    </Loaded>
  );
}

export function Instances() {
  const { scope, scopeId, isAdmin } = useSession();
  const { parts, query } = useAddress();
  const filter = {
    status: STATUSES.find((each) => each === query.status),
    workflow: query.workflow,
    version: query.version,
    subject: query.subject,
    label: query.label,
    from: query.from,
    to: query.to,
    idPrefix: query.idPrefix,
    parent: query.parent,
    errorType: query.errorType,
    reason: SUSPENSION_REASONS.find((each) => each === query.reason),
  };
  const page = useLoad(
    () => scope.request("GET /instances", { query: { ...filter, cursor: query.cursor, limit: 25 } }),
    [query],
    3000,
  );
  async function commandAll(action: Operation["action"]) {
    const { id } = await scope.request("POST /operations", { body: { action, filter } });
    location.hash = addressOf(parts, { ...query, operation: id });
  }
  async function show({ action: _action, ...fields }: Record<string, string>) {
    location.hash = addressOf(parts, fields);
  }
  return (
    <>
      <h1>Instances</h1>
      <section>
        <Form key={toJson(filter)} action="Filter" submit={show}>
          <Choice label="Status" name="status" options={["", ...STATUSES]} defaultValue={filter.status} />
          <Input label="Workflow" name="workflow" defaultValue={filter.workflow} />
          <Input label="Version" name="version" defaultValue={filter.version} />
          <Input label="Subject" name="subject" defaultValue={filter.subject} />
          <Input label="Label" name="label" placeholder="name:value" defaultValue={filter.label} />
          <Input label="First day (UTC)" name="from" type="date" defaultValue={filter.from} />
          <Input label="Last day (UTC)" name="to" type="date" defaultValue={filter.to} />
          <Input label="Id starts with" name="idPrefix" defaultValue={filter.idPrefix} />
          <Input label="Parent" name="parent" defaultValue={filter.parent} />
          <Input label="Error type" name="errorType" defaultValue={filter.errorType} />
          <Choice
            label="Reason for suspension"
            name="reason"
            options={["", ...SUSPENSION_REASONS]}
            defaultValue={filter.reason}
          />
        </Form>
      </section>
      <section>
        <div className="row">
          {isAdmin &&
            actionsFor(filter.status).map((action) => (
              <Action
                key={action}
                label={`${action} all`}
                ask={`Do you want to ${action} every instance that matches the filter, on all pages?`}
                act={() => commandAll(action)}
              />
            ))}
        </div>
        {query.operation && <Progress id={query.operation} />}
        <Loaded from={page}>
          {({ items, cursor }) => (
            <>
              <Table
                rows={items}
                empty="No instance matches."
                columns={{
                  Instance: ({ id }) => (
                    <a href={addressOf([scopeId, "instances", id])} title={id}>
                      {id.length > 24 ? `${id.slice(0, 8)}…` : id}
                    </a>
                  ),
                  Status: ({ status, suspension }) => (
                    <>
                      <Badge status={status} /> <small>{suspension?.reason}</small>
                    </>
                  ),
                  Workflow: ({ workflow }) => (
                    <>
                      {workflow.name} <small>{workflow.version}</small>
                    </>
                  ),
                  Subject: ({ subject }) => subject?.slice(0, 60),
                  Started: ({ createdAt }) => <Time at={createdAt} />,
                  Action: ({ id, status }) =>
                    isAdmin &&
                    actionsFor(status)
                      .slice(0, 1)
                      .map((action) => <Command key={action} id={id} action={action} done={page.reload} />),
                }}
              />
              <Pages cursor={cursor} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}
