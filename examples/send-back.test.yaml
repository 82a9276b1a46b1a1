now: "2030-12-20T09:00:00Z"
calendar: { timeZone: Europe/Berlin, workdays: [mon, tue, wed, thu, fri], holidays: ["2030-12-25", "2030-12-26"] }
groups:
  legal: [counsel@example.com, author@example.com]
tests:
  - name: it is sent back, revised and approved, and the author is never asked to approve
    input: &contract { vendor: Acme, value: 12000, author: author@example.com, url: "https://contracts.example.com/17" }
    files: { contract: samples/contract.pdf }
    steps:
      - decide: { by: counsel@example.com, outcome: changes, comment: The notice period is missing. }
      - decide:
          by: author@example.com
          outcome: done
          data: { changes: Added three months' notice. }
          files: [samples/contract-2.pdf]
      - decide: { by: counsel@example.com, outcome: approve }
    expect:
      output: { outcome: approve, contract: contract-2.pdf }
      approvals:
        - { assignees: [counsel@example.com], outcome: changes }
        - { kind: task, description: The notice period is missing. }
        - { assignees: [counsel@example.com], outcome: approve }
  - name: a deputy answers while counsel is away
    input: *contract
    files: { contract: samples/contract.pdf }
    steps:
      - delegate: { user: counsel@example.com, to: deputy@example.com, until: "2031-01-06T00:00:00Z" }
      - expect: { approvals: [{ awaiting: [deputy@example.com] }] }
      - decide: { by: deputy@example.com, outcome: approve }
    expect:
      output: { outcome: approve, contract: contract.pdf }
  - name: five business days leave out the weekends and the holidays
    input: *contract
    files: { contract: samples/contract.pdf }
    steps:
      - skip: P10DT23H
      - expect: { status: waiting }
      - skip: PT2H
    expect:
      output: { outcome: reject, contract: contract.pdf }
      approvals: [{ status: expired }]
