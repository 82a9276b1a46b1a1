import { whenDue } from "../../../kernel/feature/handlers.ts";
import type { ServiceFeature } from "../../feature.ts";
import { about, TOPIC } from "./about.ts";
import { type BounceNeeds, noteBounce } from "./bounces.ts";
import { type ComposeNeeds, composeMail } from "./compose.ts";
import { type NoticeNeeds, queueNotices } from "./notices.ts";
import { previewRoute } from "./preview.ts";
import { noticesRow } from "./rows.ts";

/** The mail of approvals and tasks: invitations, reminders, notices of their end, and the requester's result. */
export function approvalMails(needs: ComposeNeeds & NoticeNeeds & BounceNeeds) {
  return {
    routes: () => [previewRoute(needs)],
    dueHandlers: [whenDue(needs, noticesRow, (scope, row) => queueNotices(needs, scope, row))],
    composers: [
      {
        topic: TOPIC,
        compose: (scope, given, { isLate }) => composeMail(needs, scope.id, about.parse(given), isLate),
        undelivered: (scope, given, failure) => noteBounce(needs, scope, about.parse(given), failure),
      },
    ],
  } satisfies ServiceFeature;
}
