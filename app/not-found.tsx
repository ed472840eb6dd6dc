import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/links';
import { PagePanel } from '@/components/ui/states';

export default function NotFound(): ReactNode {
  return (
    <PagePanel title="There is no such page">
      <div>
        <ButtonLink page="/">Go to triage</ButtonLink>
      </div>
    </PagePanel>
  );
}
