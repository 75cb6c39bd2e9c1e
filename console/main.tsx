import { render } from 'preact';
import { takeTokenFromAddress } from './api/token';
import { App } from './app';

takeTokenFromAddress();
addEventListener('hashchange', takeTokenFromAddress);
render(<App />, document.body.appendChild(Object.assign(document.createElement('div'), { id: 'app' })));
