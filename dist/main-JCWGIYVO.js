var __create=Object.create;var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __getProtoOf=Object.getPrototypeOf,__hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:!0})},__copyProps=(to,from,except,desc)=>{if(from&&typeof from=="object"||typeof from=="function")for(let key of __getOwnPropNames(
from))!__hasOwnProp.call(to,key)&&key!==except&&__defProp(to,key,{get:()=>from[key],enumerable:!(desc=__getOwnPropDesc(from,key))||desc.enumerable});return to};var __toESM=(mod,isNodeMode,target)=>(target=mod!=null?__create(__getProtoOf(mod)):{},__copyProps(isNodeMode||!mod||!mod.__esModule?__defProp(target,"default",{value:mod,enumerable:!0}):target,mod)),__toCommonJS=mod=>__copyProps(
__defProp({},"__esModule",{value:!0}),mod);var stdin_exports={};__export(stdin_exports,{main:()=>main});module.exports=__toCommonJS(stdin_exports);var import_chunk_TSK5GZLW=require("./chunk-TSK5GZLW.js"),import_chunk_SDKVMWQH=require("./chunk-SDKVMWQH.js"),
import_chunk_MQUPS2NU=require("./chunk-MQUPS2NU.js"),import_chunk_GLCRESGT=require("./chunk-GLCRESGT.js"),import_chunk_DFDTXAIF=require("./chunk-DFDTXAIF.js"),import_chunk_KBAWSQTE=require("./chunk-KBAWSQTE.js"),
import_chunk_B77ZCLJD=require("./chunk-B77ZCLJD.js"),import_chunk_SZ7WQHJO=require("./chunk-SZ7WQHJO.js"),import_chunk_AFQXJET4=require("./chunk-AFQXJET4.js"),import_chunk_XTDUSKHQ=require("./chunk-XTDUSKHQ.js"),
import_chunk_ZWDYKRDK=require("./chunk-ZWDYKRDK.js"),import_chunk_JPBWDVVS=require("./chunk-JPBWDVVS.js"),import_chunk_VXCAA2K5=require("./chunk-VXCAA2K5.js"),import_chunk_FVFGFBL3=require("./chunk-FVFGFBL3.js"),
import_chunk_36Q7X737=require("./chunk-36Q7X737.js"),import_chunk_FCRYXT6A=require("./chunk-FCRYXT6A.js"),import_chunk_ZENQ4PS4=require("./chunk-ZENQ4PS4.js"),import_chunk_4UJRGU6J=require("./chunk-4UJRGU6J.js"),
import_node_os=require("node:os"),import_node_util=require("node:util"),import_node_fs=require("node:fs"),import_node_path=require("node:path"),package_default={name:"fieldwise",version:"1.0.0",description:"\
Preview and apply Kubernetes manifests field by field, with server-side apply",license:"Apache-2.0",type:"module",imports:{"#secretlint":"@secretlint/secretlint-rule-preset-recommend"},allowScripts:{node:!0,
esbuild:!0},devDependencies:{"@actions/core":"^3.0.1","@actions/github":"^9.1.1","@biomejs/biome":"^2.6.12","@exodus/bytes":"^1.16.0","@kubernetes/client-node":"^2.0.2","@marcbachmann/cel-js":"^8.0.0",
"@octokit/core":"^7.0.8","@octokit/plugin-paginate-rest":"^14.0.0","@octokit/plugin-rest-endpoint-methods":"^17.0.0","@secretlint/secretlint-rule-preset-recommend":"^13.1.0","@types/node":"^24.19.5","\
@types/picomatch":"^4.0.3",ajv:"^8.21.0",bcryptjs:"^3.0.3",diff:"^10.0.1",esbuild:"^0.28.2","fast-check":"^5.0.1",hpagent:"^1.2.0","js-yaml":"^5.6.2",leven:"^4.1.0",memoize:"^11.0.0",micromark:"^4.0.3",
"micromark-extension-gfm":"^3.0.0","minipass-fetch":"^6.0.1","nano-spawn":"^3.0.0",node:"^24.24.0","p-limit":"^7.3.3","p-map":"^7.1.2","p-retry":"^9.0.0","parse-duration":"^2.1.11",picomatch:"^4.0.7",
"socks-proxy-agent":"^10.1.1",tinyglobby:"^0.2.17",typescript:"^7.1.2",vitest:"^5.1.2"},scripts:{test:"vitest run",lint:"biome ci --error-on-warnings .",typecheck:"tsc",demo:"node test/demo/demo.ts",bench:"\
node test/bench/bench.ts",bundle:"node build.mjs",schema:"node schema.mjs && biome format --write docs/fieldwise.schema.json"},bin:{fieldwise:"dist/cli.js"},files:["dist","docs/fieldwise.schema.json"],
engines:{node:">=22.19"}};async function loadCliOutput(){return await(0,import_chunk_XTDUSKHQ.yieldToNetwork)(),Promise.resolve().then(()=>__toESM(require("./output-SYOF44YF.js")))}async function lacksCommit(commit){
if(!/^[\da-f]{40,64}$/.test(commit))return!1;let{spawnSync}=await(0,import_chunk_SDKVMWQH.loadChildProcess)(),git=(...args)=>spawnSync("git",args,{encoding:"utf8",timeout:1e4});return git("merge-base",
"--is-ancestor",commit,"HEAD").status===0?!1:git("rev-parse","--is-shallow-repository").stdout?.trim()==="false"}function userName(){try{return(0,import_node_os.userInfo)().username}catch{return process.
env.USER}}var readCliAuthor=(0,import_chunk_MQUPS2NU.memoize)(async()=>{let{execFile}=await(0,import_chunk_SDKVMWQH.loadChildProcess)(),args=["--no-optional-locks","status","--porcelain=v2","--branch",
"--no-ahead-behind","--untracked-files=normal"],output=await new Promise(resolve2=>{execFile("git",args,{timeout:1e4},(_error,stdout)=>resolve2(stdout))}),commit=/^# branch\.oid ([\da-f]+)$/m.exec(output)?.[1],
isDirty=commit!==void 0&&/^[^#\n]/m.test(output);return{actor:userName(),commit,dirty:isDirty||void 0}}),OWN_FLAGS={output:{parser:(0,import_chunk_JPBWDVVS.choice)("text","json","markdown"),default:"t\
ext",description:"`text`, `json` (the action's `plan-file`) or `markdown` (its comment)"},"exit-code":{parser:import_chunk_JPBWDVVS.boolean,description:"Exit as `kubectl diff` does: 0 without changes,\
 1 with, 2 on errors"},yes:{parser:import_chunk_JPBWDVVS.boolean,description:"Let `destroy` delete without asking"},"dry-run":{parser:import_chunk_JPBWDVVS.boolean,description:"Let `destroy` only show\
 what it would delete"},help:{parser:import_chunk_JPBWDVVS.boolean,description:"Show this text"},version:{parser:import_chunk_JPBWDVVS.boolean,description:"Show the version"}},FLAGS=new Map([...import_chunk_JPBWDVVS.OPTION_LIST.
filter(([,option])=>!option.actionOnly),["kubeconfig",{parser:import_chunk_JPBWDVVS.verbatim,description:"A kubeconfig's path, or its content. When empty, `KUBECONFIG`, then `~/.kube/config`"}],["forc\
e-conflicts",{parser:import_chunk_JPBWDVVS.boolean,description:"Let `apply` take fields that other managers own"}],...Object.entries(OWN_FLAGS)]),SHORT={path:"f",namespace:"n",output:"o",help:"h"};function isNextFlag(word,after){
return word.startsWith("--")?after!=="kustomize-flags"||FLAGS.has(word.replace(/^--(?:no-)?|=.*/gs,"")):!1}function parseFlags(args){let options=Object.fromEntries([...FLAGS].map(([name,{parser}])=>{let type=parser.
shape==="boolean"?"boolean":"string";return[name,SHORT[name]?{type,short:SHORT[name]}:{type}]})),{tokens}=(0,import_node_util.parseArgs)({args:[...args],options,strict:!1,tokens:!0}),texts=new Map,words=[],
errors=[];for(let token=tokens.shift();token;token=tokens.shift()){if(token.kind==="positional"&&words.push(token.value),token.kind!=="option")continue;let name=token.name.replace(/^no-/,""),shape=FLAGS.
get(name)?.parser.shape,next=token.value===void 0&&tokens[0]?.kind==="positional"?tokens[0].value:"";if(!shape||name!==token.name&&shape!=="boolean")errors.push(`${token.rawName} is not a flag of fiel\
dwise.`);else if(name!==token.name)token.value!==void 0&&errors.push(`${token.rawName} takes no value.`),texts.set(name,"false");else if(shape==="boolean"&&token.value===void 0){let hasValue=/^(true|false)$/i.
test(next);hasValue&&tokens.shift(),texts.set(name,hasValue?next:"true")}else!token.value?.trim()||!token.inlineValue&&isNextFlag(token.value,name)?errors.push(`${token.rawName} needs a value.`):texts.
set(name,shape==="list"&&texts.has(name)?`${texts.get(name)}
${token.value}`:token.value)}return{texts,words,errors}}var USAGE=`Preview and apply Kubernetes manifests field by field, with server-side apply.

Usage: fieldwise <command> --name <name> (--path <path> | --chart <chart>) [flags]
       fieldwise <command> [--config <file>] [--environment <name>] [--sets <names>] [flags]

Commands:
  plan     Show what an apply would do. Writes nothing
  apply    Check every object, write them, wait for their health, and prune
  drift    Ask the server about every object, and fail if any differs
  render   Print the final manifests, with secret values masked
  destroy  Delete all that the set has applied. Asks first
  status   Show the set's health now, and its last applies
  suspend  Refuse automatic applies, for the --reason that you give
  resume   Allow automatic applies again

Flags (those marked ... may be repeated):`;function remarkOn(option){return option.parser.shape==="text"&&option.default?` (default ${option.default})`:""}function describeFlag([name,option]){let short=SHORT[name]?
`-${SHORT[name]}, `:"",negation=option.default==="true"?"[no-]":"",value={boolean:"",text:" <value>",list:" <value>..."}[option.parser.shape],description=option.description.replaceAll("`","");return` \
 ${short}--${negation}${name}${value}${remarkOn(option)}
      ${description}`}function help(){return[USAGE,...[...FLAGS].map(describeFlag)].join(`
`)}var CONTENT=/\n|^\{|^[A-Za-z0-9+/]{120,}=*$/;function describeFault({message,source}){return source?`${source.file}:${source.line}: ${message}`:message}async function readRequest(args,cwd=process.cwd()){
let{texts,words,errors:flagErrors}=parseFlags(args),errors=[...flagErrors],read=(label,parser,text)=>text?parser.read(text,message=>errors.push(`${label} ${message}`)):void 0;if(read("--help",OWN_FLAGS.
help.parser,texts.get("help"))||words[0]==="help")return{kind:"help"};if(read("--version",OWN_FLAGS.version.parser,texts.get("version")))return{kind:"version"};let command=read("The command",import_chunk_JPBWDVVS.OPTIONS.
command.parser,words[0]);words[0]||errors.push(`A command is required: ${(0,import_chunk_JPBWDVVS.either)(import_chunk_JPBWDVVS.COMMAND_NAMES)}.`),words.length>1&&errors.push("Only the command stands \
without a flag. Repeat a flag for each of its values.");let output=read("--output",OWN_FLAGS.output.parser,texts.get("output"))??OWN_FLAGS.output.default,exitCode=read("--exit-code",OWN_FLAGS["exit-co\
de"].parser,texts.get("exit-code"))??!1,yes=read("--yes",OWN_FLAGS.yes.parser,texts.get("yes"))??!1,dryRun=read("--dry-run",OWN_FLAGS["dry-run"].parser,texts.get("dry-run"))??!1;dryRun&&command!=="des\
troy"&&errors.push("--dry-run is only for destroy. To preview an apply, run plan."),command==="render"&&output==="markdown"&&errors.push("--output must be text or json for render.");let kubeconfig=texts.
get("kubeconfig")??"",isFile=(0,import_node_fs.existsSync)(kubeconfig);kubeconfig&&!isFile&&!CONTENT.test(kubeconfig)&&errors.push("--kubeconfig names a file that does not exist.");let inputTexts=new Map(
texts).set("command",command??"");isFile&&inputTexts.delete("kubeconfig");let destroy=command==="destroy",loaded=await(0,import_chunk_DFDTXAIF.loadSettings)({command:destroy?dryRun?"plan":"apply":command??
"plan",destroy,merge:!1,cwd,textOf:name=>inputTexts.get(name),label:name=>`--${name}`});if(!loaded.ok)return{kind:"usage-error",errors:[...errors,...loaded.error.faults.map(describeFault)]};if(errors.
length>0)return{kind:"usage-error",errors};let env=isFile?{KUBECONFIG:(0,import_node_path.resolve)(kubeconfig)}:{};return{kind:"run",settings:loaded.value,env,output,exitCode,yes}}async function invoke(invocation){
let{settings,env,yes}=invocation,signal=AbortSignal.any([(0,import_chunk_ZWDYKRDK.cancellation)(),(0,import_chunk_SZ7WQHJO.crashes)()]),host={cwd:process.cwd(),env:{...process.env,...env},provenance:{},
signal,confirm:yes?void 0:async plan=>(await loadCliOutput()).confirmDestroy(plan,signal),lacksCommit,readAuthor:readCliAuthor,progress:line=>(0,import_chunk_TSK5GZLW.print)(process.stderr,(0,import_chunk_KBAWSQTE.plainLine)(
line))},connection=await(0,import_chunk_GLCRESGT.startConnecting)(settings,host),[report,{printResult}]=await Promise.all([(0,import_chunk_GLCRESGT.startRun)(settings,host,connection),loadCliOutput()]);
return(0,import_chunk_ZWDYKRDK.stopCatchingSignals)(),printResult(report,invocation)}async function main(args){process.stderr.on("error",()=>{}),process.stdout.on("error",error=>{error.code!=="EPIPE"&&
((0,import_chunk_TSK5GZLW.print)(process.stderr,`fieldwise: the report could not be written: ${error.message}`),process.exit(2))});let request=await readRequest(args);if(request.kind==="run")return invoke(
request).catch(error=>((0,import_chunk_TSK5GZLW.print)(process.stderr,`fieldwise: the command ran, but its report could not be printed. This is a bug in Fieldwise: ${(0,import_chunk_SZ7WQHJO.whereThrown)(
error)}`),2));if(request.kind==="usage-error"){let lines=request.errors.map(error=>`fieldwise: ${(0,import_chunk_KBAWSQTE.plainLine)(error)}`);return(0,import_chunk_TSK5GZLW.print)(process.stderr,[...lines,
'Run "fieldwise --help" for the commands and flags.'].join(`
`)),2}return(0,import_chunk_TSK5GZLW.print)(process.stdout,request.kind==="help"?help():package_default.version),0}0&&(module.exports={main});
module.exports = { __esModule: true, ...module.exports };
