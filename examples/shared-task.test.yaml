groups:
  desk: [early@example.com, late@example.com]
tests:
  - name: one claims it and lets it go, another does it, and the data in the mail stays text
    input: { name: "the <R&D> intern", manager: lead@example.com }
    steps:
      - claim: { by: early@example.com }
      - expect: { approvals: [{ claimedBy: early@example.com, awaiting: [early@example.com] }] }
      - release: { by: early@example.com }
      - decide: { by: late@example.com, outcome: done, data: { serial: X-17 } }
    expect:
      status: completed
      notices: [{ to: early@example.com }]
      mails:
        - { to: early@example.com }
        - { to: late@example.com }
        - { to: late@example.com } # It is free again.
        - to: lead@example.com
          cc: assets@example.com
          replyTo: late@example.com
          html: <p>Laptop <b>X-17</b> is ready for the &lt;R&amp;D&gt; intern.</p>
