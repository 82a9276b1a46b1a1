import { openAsBlob } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { basename } from "node:path";
import { isObject, type Json } from "../base/json.ts";
import type { ScopeClient, StoredFile } from "../client/index.ts";
import { fieldsOf } from "../language/body.ts";
import { unreadable } from "./files.ts";
import { Failure } from "./output.ts";

export async function openPath(path: string): Promise<Blob> {
  await access(path, constants.R_OK).catch(unreadable(path));
  if (!(await stat(path)).isFile()) throw new Failure("usage", `${path}: It is not a file.`);
  return openAsBlob(path);
}

export async function uploadPath(
  scope: ScopeClient,
  path: string,
  { name = basename(path), contentType }: { name?: string; contentType?: string } = {},
): Promise<StoredFile> {
  return scope.upload(await openPath(path), { name, contentType });
}

/** Uploads each path, and puts its file into the input under the field's name. A repeated field gets a list. */
export async function withUploads(
  scope: ScopeClient,
  input: Json | undefined,
  paths: readonly (readonly [field: string, path: string])[],
): Promise<Json | undefined> {
  if (paths.length === 0) return input;
  if (input !== undefined && !isObject(input))
    throw new Failure("usage", "An input that takes files must be a mapping.");
  const files: [string, StoredFile][] = [];
  for (const [field, path] of paths) files.push([field, await uploadPath(scope, path)]);
  return { ...input, ...fieldsOf(files) };
}

/** Reads `field=path`. */
export function fieldAndPath(given: string): [string, string] {
  const [, field, path] = /^([^=]+)=(.+)$/.exec(given) ?? [];
  if (field === undefined || path === undefined)
    throw new Failure("usage", `--file takes a field and a path, such as contract=${given}.`);
  return [field, path];
}
