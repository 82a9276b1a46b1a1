workflow: earlier/new-version.yaml
mocks:
  - { url: "https://api.example.com/orders", body: { id: 17 } }
  - { url: "https://api.example.com/oders", status: 404 }
tests:
  - name: an instance that waits moves to the new version, and nobody is asked again
    input: { item: desk }
    labels: { channel: phone }
    steps:
      - decide: { by: lead@example.com, outcome: approve }
      - migrate: { to: new-version.yaml, mapping: { review: approve } }
      - decide: { by: finance@example.com, outcome: approve }
    expect:
      output: { id: 17 }
      labels: { channel: phone, outcome: approve }
      calls: [{ url: "*/orders" }]
      mails: [{ to: lead@example.com }, { to: finance@example.com }]
  - name: one that has faulted is moved, and retried with another input
    input: { item: desk }
    steps:
      - decide: { by: lead@example.com, outcome: approve }
      - decide: { by: finance@example.com, outcome: approve }
      - expect: { status: faulted }
      - migrate: { to: new-version.yaml, mapping: { review: approve } }
      - retry: { input: { item: standing desk, outcome: approve } }
    expect:
      status: completed
      calls: [{ url: "*/oders" }, { url: "*/orders", body: { item: standing desk } }]
  - name: the order is placed by hand, and its task skipped
    input: { item: desk }
    steps:
      - decide: { by: lead@example.com, outcome: approve }
      - decide: { by: finance@example.com, outcome: approve }
      - skipTask: { output: { id: 99 } }
    expect:
      output: { id: 99 }
