import { isRefused, token } from './api/token';
import { Form } from './parts/form';
import { Logo } from './parts/icon';
import { useTitle } from './route';

export function SignIn() {
  useTitle('Sign in');
  const submit = ({ token: given = '' }: Record<string, string>) => {
    token.set(given.trim());
    isRefused.set(false);
  };
  return (
    <main class="sign-in">
      <Form class="card stack" onSubmit={submit}>
        <h1 class="brand">
          <Logo /> Perdure
        </h1>
        <p class="muted">
          Open the address that <code>perdure dev</code> or <code>perdure serve</code> printed, or enter the server's
          token.
        </p>
        <label class="field">
          Token
          <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
        </label>
        {token.value && (
          <p class="problem" role="alert">
            The server did not accept the last token.
          </p>
        )}
        <button type="submit" class="button primary">
          Sign in
        </button>
      </Form>
    </main>
  );
}
