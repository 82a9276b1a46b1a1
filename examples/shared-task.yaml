# Anyone on the service desk can claim the task. Once it is done, the new colleague's manager gets an HTML mail.
document: { dsl: 1.0.0, namespace: examples, name: shared-task, version: 1.0.0 }
do:
  - prepare:
      call: task
      with:
        title: ${ "Prepare a laptop for \(.name)" }
        assignees: ["group:desk"]
        form:
          required: [serial]
          properties:
            serial: { type: string, title: Serial number }
      output:
        as: "$input + {serial: .decisions[0].data.serial, by: .decisions[0].by}"
  - tell:
      call: email
      with:
        to: ${ .manager }
        cc: assets@example.com
        replyTo: ${ .by }
        subject: The laptop is ready
        html: ${ "<p>Laptop <b>\(.serial)</b> is ready for \(.name).</p>" }
