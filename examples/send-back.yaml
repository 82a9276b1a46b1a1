# A contract goes to a reviewer, who can send it back. The author then uploads a new version, and it is reviewed again.
document: { dsl: 1.0.0, namespace: examples, name: send-back, version: 1.0.0 }
do:
  - review:
      call: approval
      with:
        title: ${ "Sign the contract with \(.vendor)?" }
        details: |
          Please check the **term** and the **notice period**.
        fields:
          Vendor: ${ .vendor }
          Value: ${ .value }
          Changes: ${ .changes // "None. This is the first version." }
        link: { url: "${ .url }", label: Open the contract's page }
        files: ${ [.contract] }
        requester: ${ .author }
        selfApproval: false
        assignees: ["group:legal"]
        rule: first
        outcomes:
          - { name: approve, label: Approve }
          - { name: changes, label: Send back for changes, requireComment: true }
          - { name: reject, label: Reject, requireComment: true }
        remindAt: { businessDays: 2 }
        due: { businessDays: 5 }
        defaultOutcome: reject
      output:
        as: "$input + {outcome, comment: .decisions[-1].comment}"
  - route:
      switch:
        - sentBack: { when: .outcome == "changes", then: revise }
        - settled: { then: finish }
  - revise:
      call: task
      with:
        title: ${ "Revise the contract with \(.vendor)" }
        description: ${ .comment }
        files: ${ [.contract] }
        assignees: ${ .author }
        form:
          required: [changes]
          properties:
            changes: { type: string, title: What did you change? }
      output:
        as: "$input + {changes: .decisions[0].data.changes, contract: (.decisions[0].files[0] // $input.contract)}"
      then: review
  - finish:
      set: { outcome: "${ .outcome }", contract: "${ .contract.name }" }
