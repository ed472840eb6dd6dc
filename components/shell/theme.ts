/** A cookie, so that the server sends the page in its theme and nothing flashes. */
export const THEME_COOKIE = 'offsetscope-theme';

export type Theme = 'system' | 'light' | 'dark';

export function themeOf(cookie: string | undefined): Theme {
  return cookie === 'light' || cookie === 'dark' ? cookie : 'system';
}
