# Mends earlier/new-version.yaml, and renames its approval. The tests move instances of that version to this one.
document:
  dsl: 1.0.0
  namespace: examples
  name: new-version
  version: 1.1.0
  metadata:
    labels: { item: .item }
do:
  - note:
      call: log
      with: { message: An order is asked for. }
  - approve:
      call: approval
      with:
        title: ${ "Order \(.item)?" }
        assignees: [lead@example.com, finance@example.com]
      output:
        as: $input + {outcome}
      metadata:
        labels: { outcome: .outcome }
  - order:
      if: .outcome == "approve"
      call: http
      with:
        method: post
        endpoint: https://api.example.com/orders
        body: { item: "${ .item }" }
