import { noRoomAtRoot } from '../../../contracts/rules/wording';
import { refusal } from '../tool-call';
import type { Layer } from './layer';
import { isRecorded } from './write-ahead';

/** Keeps the work of sub-agents, which their root records, from filling the root's history within one of its turns. */
export const admission: Layer = (run, call, next) => {
  if (run.revision === 1) return next();
  const ifRoom = (): ReturnType<Layer> =>
    run.root.isCrowded ? Promise.resolve(refusal(noRoomAtRoot(call.tool.name))) : next();
  if (call.tool.delegate) return ifRoom();
  const reachesRoot = run.origin.parent && (call.verdict.approval || isRecorded(run, call));
  return reachesRoot ? call.turn.rootSlots(ifRoom) : next();
};
