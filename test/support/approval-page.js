import { ask } from "./approvals.js";

const LOGO = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mMUjc34DwADUQHbPNUHWgAAAABJRU5ErkJggg==";

const DETAILS = `# Why
The old **laptops** are out of support. <img src=x onerror=alert(1)> See [the policy](https://example.com/policy).

| Item | Count | Price | Supplier | Delivery | Warranty |
| --- | --: | --: | --- | --- | --- |
| Laptop | 3 | 1,200.00 | Northwind | Immediately | International |

![Chart](https://example.com/chart.png)`;

const FORM = {
  required: ["amount", "costCentre"],
  $defs: { money: { type: "number", multipleOf: 0.01, minimum: 0 } },
  properties: {
    amount: { title: "Amount", description: "In euros.", $ref: "#/$defs/money" },
    costCentre: { title: "Cost centre", type: "integer" },
    sites: { title: "Sites", type: "array", items: { enum: ["Oslo", "Lyon"] } },
    level: {
      title: "Level",
      oneOf: [
        { const: 1, title: "Standard" },
        { const: 2, title: "Express" },
      ],
    },
    urgent: { title: "Urgent", type: "boolean" },
    splits: {
      title: "Splits",
      type: "array",
      items: { title: "Split", required: ["team"], properties: { team: { title: "Team" } } },
    },
  },
};

const REVISE = {
  required: ["what"],
  properties: { what: { title: "What to change" }, days: { type: "integer", default: 3 } },
};

/** An approval that uses all that a page can show, for `ann`, `bob` and `cy`. */
export async function askRichly(scope, more) {
  await scope.ok("PUT", "/branding", { name: "Harbour & Co", logo: LOGO, color: "#0b6e6e" });
  const file = await scope.ok("POST", "/files?name=quote.html", "<p>A quote</p>", { "content-type": "text/html" });
  const approval = await ask(scope, {
    title: "Buy three laptops?",
    details: DETAILS,
    fields: { Supplier: "<b>Northwind</b>", Total: 3600, "In budget": true },
    link: { url: "https://example.com/orders/7", label: "Order 7" },
    files: [file],
    requester: "dee@example.com",
    due: "P7D",
    assignees: ["ann", "bob", "cy"],
    outcomes: [
      "approve",
      { name: "revise", label: "Send back", form: REVISE },
      { name: "reject", requireComment: true },
    ],
    form: FORM,
    ...more,
  });
  return { ...approval, file };
}
