'use client';

import { Moon, Sun, SunMoon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { THEME_COOKIE, type Theme } from './theme';

const YEAR_SECONDS = 365 * 24 * 3600;

const THEMES = {
  system: { Icon: SunMoon, next: 'dark' },
  dark: { Icon: Moon, next: 'light' },
  light: { Icon: Sun, next: 'system' },
} as const;

export function ThemeToggle({ initial }: { initial: Theme }): ReactNode {
  const [theme, setTheme] = useState(initial);
  const { Icon, next } = THEMES[theme];
  const label = `Theme: ${theme}. Change to ${next}`;

  function change(): void {
    document.documentElement.dataset.theme = next;
    document.cookie = `${THEME_COOKIE}=${next}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    setTheme(next);
  }

  return (
    <Button variant="ghost" size="icon" aria-label={label} title={label} onClick={change}>
      <Icon aria-hidden />
    </Button>
  );
}
