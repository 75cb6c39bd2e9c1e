import { useState } from 'preact/hooks';
import { isOpen } from '../../contracts/wire/run';
import type { RunDetail, ServerInfo } from '../api/types';
import { temporalLink } from '../navigation';
import { Icon } from '../parts/icon';
import { LabelLinks } from '../parts/labels';
import { Status } from '../parts/status';
import { Time } from '../parts/time';
import { agentLink, runLink } from '../route';
import { type Order, OrderDialog } from '../runs/bulk-actions';
import { LimitsDialog } from './limits';

export function RunHeader({ run, info }: { run: RunDetail; info?: ServerInfo }) {
  const [dialog, setDialog] = useState<Order | 'limits'>();
  const { id, root, status } = run;
  const source = run.forkOf?.at(-1);
  const close = () => setDialog(undefined);
  return (
    <header class="run-head">
      <div>
        <h1 title={run.task}>{run.task || id}</h1>
        <div class="facts">
          <Status status={status} />
          <a href={agentLink(run.agent)}>{run.agent}</a>
          <code>{id}</code>
          <Time at={run.startedAt} />
          {root && <a href={runLink(root)}>Part of {root}</a>}
          {source && <a href={runLink(source)}>Fork of {source}</a>}
          <LabelLinks labels={run.labels} />
        </div>
      </div>
      <div class="buttons">
        {!root && (isOpen(status) || status === 'limit_reached' || status === 'completed') && (
          <button type="button" class="button" onClick={() => setDialog('limits')}>
            <Icon name="gauge" /> Limits
          </button>
        )}
        {!root && (
          <button type="button" class="button" onClick={() => setDialog('replan')}>
            <Icon name="replan" /> Replan
          </button>
        )}
        {isOpen(status) && (
          <button type="button" class="button" onClick={() => setDialog('cancel')}>
            <Icon name="cross" /> Cancel
          </button>
        )}
        {info?.temporalUi && (
          <a class="button" href={temporalLink(info, id)} target="_blank" rel="noreferrer">
            <Icon name="external" /> Temporal
          </a>
        )}
      </div>
      {dialog === 'limits' && <LimitsDialog id={id} onClose={close} />}
      {dialog && dialog !== 'limits' && <OrderDialog order={dialog} ids={[id]} onClose={close} />}
    </header>
  );
}
