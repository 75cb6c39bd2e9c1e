const CIRCLE = 'M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18';
const PATHS = {
  runs: 'M3 12h4l3-7 4 14 3-7h4',
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5',
  agents: 'M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3M12 8V4M9 13v2M15 13v2',
  external: 'M14 4h6v6M20 4l-9 9M18 14v6H4V6h6',
  theme: `${CIRCLE}M12 3v18M12 9l5-4M12 14l8-6M12 19l9-7`,
  leave: 'M10 4H5v16h5M10 12h11M17 8l4 4-4 4',
  check: 'M5 13l4 4L19 7',
  cross: 'M6 6l12 12M18 6L6 18',
  clock: `${CIRCLE}M12 7v5l3 2`,
  warning: 'M12 4l9 16H3zM12 10v4M12 17v.1',
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 4 2c-1 .7-1.5 1-1.5 2M12 17v.1`,
  shield: 'M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4',
  gauge: 'M5 19a9 9 0 1 1 14 0M12 14l4-5',
  fork: 'M7 3v18M7 15c0-5 11-2 11-8V4M15 7l3-3 3 3',
  replan: 'M20 11a8 8 0 0 0-14-4L4 9M4 4v5h5M4 13a8 8 0 0 0 14 4l2-2M20 20v-5h-5',
  send: 'M12 19V5M6 11l6-6 6 6',
  chevron: 'M9 6l6 6-6 6',
  spinner: 'M12 3a9 9 0 1 0 9 9',
  chat: 'M4 5h16v11H10l-4 4v-4H4z',
  info: `${CIRCLE}M12 11v5M12 8v.1`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <rect width="24" height="24" rx="7" />
      <path d="M8.5 19V10a4 4 0 1 1 4 4H5" />
    </svg>
  );
}
