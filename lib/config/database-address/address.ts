import type { Locate } from '../secret';
import { translateMysql } from './mysql';
import { translatePostgres } from './postgres';
import type { DatabaseTls } from './tls';
import { BadUrl, UrlOptions } from './url-options';

/** What a URL's options ask for, beyond those that the driver reads from it. */
export interface Translation {
  /** Left out where the URL is the driver's own, and says it all. */
  tls?: DatabaseTls;
  /** PostgreSQL's `search_path`. */
  searchPath?: string;
  readOnly?: boolean;
}

export interface DatabaseAddress extends Translation {
  dialect: 'postgres' | 'mysql' | 'sqlite';
  /** A secret. For SQLite, the file's path. */
  url: string;
  schema: string | undefined;
}

const SERVER_URL = /^(postgres(?:ql)?|mysql|mariadb):\/\/[^#]*$/i;

/** Reads a driver's own URL or a JDBC one. An option is applied, or known to be harmless, or refused with `BadUrl`. */
export function addressOf(text: string, schema: string | undefined, locate: Locate): DatabaseAddress {
  const jdbc = text.startsWith('jdbc:');
  const whole = text.replace(/^jdbc:/, '');
  // JDBC has no fragment, so a `#` in a value must not hide the options after it.
  const [place = '', ...rest] = whole.split('?');
  const query = rest.join('?');
  if (whole.startsWith('sqlite:')) {
    if (jdbc) new UrlOptions(query, { ignoresCase: false, percentEncoded: false }).refuseAllBut([]);
    return {
      dialect: 'sqlite',
      url: locate((jdbc ? place : whole).slice('sqlite:'.length)),
      schema: undefined,
    };
  }
  if (/^\w+:(\w+:)?\/\/([^/]*@)?[^/@]*[,(][^/@]*(\/|$)|^\w+:\w+:\/\//.test(place))
    throw new BadUrl('names several hosts, or a way to choose among them. Name the primary alone.');
  if (!SERVER_URL.test(place) || !URL.canParse(place)) {
    throw new BadUrl(
      'is not postgres://…, mysql://… or sqlite:PATH. Percent-encode any / ? # or @ in its password.',
    );
  }
  const url = new URL(place);
  const dialect = url.protocol.startsWith('postgres') ? 'postgres' : 'mysql';
  const options = new UrlOptions(query, {
    ignoresCase: dialect === 'mysql',
    percentEncoded: !(jdbc && url.protocol === 'mariadb:'),
  });
  const translate = dialect === 'postgres' ? translatePostgres : translateMysql;
  const translation = translate(url, options, jdbc, locate);
  return { dialect, url: url.href, schema, ...translation };
}
