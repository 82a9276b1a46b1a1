# The first version of ../new-version.yaml. Its last step calls an address that does not exist.
document: { dsl: 1.0.0, namespace: examples, name: new-version, version: 1.0.0 }
do:
  - review:
      call: approval
      with:
        title: ${ "Order \(.item)?" }
        assignees: [lead@example.com, finance@example.com]
      output:
        as: $input + {outcome}
  - order:
      if: .outcome == "approve"
      call: http
      with:
        method: post
        endpoint: https://api.example.com/oders
        body: { item: "${ .item }" }
