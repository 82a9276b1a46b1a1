// Every feature of the product has a file here, which exports either or both of these:
//
//   invariants(world)         listens to the world's events in every seed, whichever scenarios run
//   scenario(world, size)     sets up scopes of its own, and returns the function to run once the faults begin
//
// `size` is `{isBrief, isLarge, some}`. Most seeds are brief, and then a scenario should do as little as can still go
// wrong: `some(parts)` gives one of the parts in a brief seed, and otherwise all. A file exports `hasLargeForm` if its
// scenario heeds `isLarge`.
import * as accounts from "./accounts.js";
import * as alerts from "./alerts.js";
import * as audit from "./audit.js";
import * as bulk from "./bulk.js";
import * as callbacks from "./callbacks.js";
import * as calls from "./calls.js";
import * as cancellation from "./cancellation.js";
import * as cleanUp from "./clean-up.js";
import * as completions from "./completions.js";
import * as cpu from "./cpu.js";
import * as echoLoops from "./echo-loops.js";
import * as eventBatches from "./event-batches.js";
import * as eventStarts from "./event-starts.js";
import * as files from "./files.js";
import * as growth from "./growth.js";
import * as indexes from "./indexes.js";
import * as inheritance from "./inheritance.js";
import * as instances from "./instances.js";
import * as largeApprovals from "./large-approvals.js";
import * as mail from "./mail.js";
import * as mending from "./mending.js";
import * as migration from "./migration.js";
import * as notices from "./notices.js";
import * as peoplesWork from "./peoples-work.js";
import * as plans from "./plans.js";
import * as publications from "./publications.js";
import * as quota from "./quota.js";
import * as schedules from "./schedules.js";
import * as scopeDeletion from "./scope-deletion.js";
import * as storageQuota from "./storage-quota.js";
import * as throttles from "./throttles.js";
import * as treeQuota from "./tree-quota.js";
import * as undoing from "./undoing.js";
import * as usageHistory from "./usage-history.js";
import * as watches from "./watches.js";
import * as wideListens from "./wide-listens.js";

export const FEATURES = {
  accounts,
  alerts,
  audit,
  bulk,
  callbacks,
  calls,
  cancellation,
  cleanUp,
  completions,
  cpu,
  echoLoops,
  eventBatches,
  eventStarts,
  files,
  growth,
  indexes,
  inheritance,
  instances,
  largeApprovals,
  mail,
  mending,
  migration,
  notices,
  peoplesWork,
  plans,
  publications,
  quota,
  schedules,
  scopeDeletion,
  storageQuota,
  throttles,
  treeQuota,
  undoing,
  usageHistory,
  watches,
  wideListens,
};
