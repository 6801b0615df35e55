var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:!0})},__copyProps=(to,from,except,desc)=>{if(from&&typeof from=="object"||typeof from=="function")for(let key of __getOwnPropNames(
from))!__hasOwnProp.call(to,key)&&key!==except&&__defProp(to,key,{get:()=>from[key],enumerable:!(desc=__getOwnPropDesc(from,key))||desc.enumerable});return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:!0}),mod);var stdin_exports={};__export(stdin_exports,{ADMISSION:()=>ADMISSION,HEALTHY:()=>HEALTHY,OUT_OF_DATE:()=>OUT_OF_DATE,TOKEN_LENGTH:()=>TOKEN_LENGTH,WORKLOADS:()=>WORKLOADS,canonicalJson:()=>canonicalJson,
changesAnything:()=>changesAnything,changesOf:()=>changesOf2,combinedToken:()=>combinedToken,describeState:()=>describeState,diffArrays:()=>diffArrays,diffChars:()=>diffChars,failed:()=>failed,findCondition:()=>findCondition,
hasErrors:()=>hasErrors,hasHiddenRisk:()=>hasHiddenRisk,healthOf:()=>healthOf,hookHealthOf:()=>hookHealthOf,inline:()=>inline,isBehind:()=>isBehind,isCustomGroup:()=>isCustomGroup,isDestroyed:()=>isDestroyed,
isFoundation:()=>isFoundation,isNotable:()=>isNotable,isOfTemplate:()=>isOfTemplate,isTagChange:()=>isTagChange,listOf:()=>listOf,markdown:()=>markdown,objectToken:()=>objectToken,objectTokenWithAnyChecksum:()=>objectTokenWithAnyChecksum,
outlineOf:()=>outlineOf,planChecksum:()=>planChecksum,planTokens:()=>planTokens,problemsOf:()=>problemsOf,progressing:()=>progressing,reportsIn:()=>reportsIn,stableKeyOf:()=>stableKeyOf,stagesOf:()=>stagesOf,
statusOfRun:()=>statusOfRun,statusOfSet:()=>statusOfSet,tagChangesOf:()=>tagChangesOf,tierOf:()=>tierOf,tokenOf:()=>tokenOf,urlsIn:()=>urlsIn,warningsIn:()=>warningsIn,withSetName:()=>withSetName,withoutCommits:()=>withoutCommits,
yamlLines:()=>yamlLines});module.exports=__toCommonJS(stdin_exports);var import_chunk_4JRP6GRT=require("./chunk-4JRP6GRT.js"),import_chunk_MQUPS2NU=require("./chunk-MQUPS2NU.js"),import_chunk_KBAWSQTE=require("./chunk-KBAWSQTE.js"),
import_chunk_PYUUXM73=require("./chunk-PYUUXM73.js"),import_chunk_KURAVAGM=require("./chunk-KURAVAGM.js"),import_chunk_Y5MX2EPP=require("./chunk-Y5MX2EPP.js"),import_chunk_FVFGFBL3=require("./chunk-FVFGFBL3.js"),
import_chunk_FCRYXT6A=require("./chunk-FCRYXT6A.js"),import_chunk_ZENQ4PS4=require("./chunk-ZENQ4PS4.js"),import_node_crypto=require("node:crypto"),import_node_crypto2=require("node:crypto");function reportsIn({
overall,sets}){return overall?[overall,...sets]:sets}function countErrors({faults,objects}){return faults.length+objects.filter(({action})=>action==="error").length}function hasErrors(run){return reportsIn(
run).some(report=>countErrors(report)>0)}function movedObjects({objects}){return objects.filter(({movesTo})=>movesTo!==void 0)}function arrivingObjects({objects}){return objects.filter(({movesFrom})=>movesFrom!==
void 0)}function isRenamed({renamedFrom=[]}){return renamedFrom.length>0}function changesAnything(report){let changesOwners=isRenamed(report)||movedObjects(report).length+arrivingObjects(report).length>
0;return report.hasChanges||changesOwners&&report.command!=="drift"}function keptObjects({objects}){return objects.filter(({action,movesTo})=>action==="keep"&&movesTo===void 0)}function isDestroyed(report){
let{subject,objects,counts}=report;return subject.destroy==="asked"?objects.length>0:subject.destroy==="removed"&&(counts.deleted>0||!objects.some(({action})=>action==="keep"))}function isRemnant(report){
return report.subject.destroy==="removed"&&!isDestroyed(report)&&keptObjects(report).length>0}function statusWithoutErrors(command,failed2){return command==="status"?failed2?"unhealthy":"healthy":command===
"suspend"?"suspended":command==="resume"?"resumed":"planned"}function statusOfSet(report){let{outcome,command,failed:failed2,isAbsent}=report;return isAbsent?"skipped":outcome?.status??(countErrors(report)>
0?"failed":statusWithoutErrors(command,failed2))}function statusOfRun(run){let lead=run.overall??run.sets[0];return lead?.outcome?.status??(hasErrors(run)?"failed":statusWithoutErrors(lead?.command,run.
failed))}function urlsIn({sets}){return sets.some(({urls})=>urls)?[...new Set(sets.flatMap(({urls})=>urls??[]))]:void 0}function withSetName({overall},report,sentence){return overall&&report!==overall?
`[${report.subject.name}] ${sentence}`:sentence}function warningsIn(run){return reportsIn(run).flatMap(report=>report.warnings.map(warning=>withSetName(run,report,warning)))}function movesOutOf(report){
return[...Map.groupBy(movedObjects(report),({movesTo=""})=>movesTo)].map(([to,objects])=>({from:report.subject.name,to,count:objects.length,isDone:objects.every(({hasMoved})=>hasMoved)}))}function movesInto(report){
let isDone=report.outcome?.status==="applied";return[...Map.groupBy(arrivingObjects(report),({movesFrom=""})=>movesFrom)].map(([from,{length}])=>({from,to:report.subject.name,count:length,isDone}))}function movesIn(reports){
let seen=[...reports.flatMap(movesInto),...reports.flatMap(movesOutOf)];return[...Map.groupBy(seen,({from,to})=>`${from} ${to}`).values()].map(views=>views.reduce((most,view)=>view.count>most.count?view:
most))}var writtenKeys=(0,import_chunk_MQUPS2NU.memoize)(({outcome})=>{let written=outcome?.objects.filter(object=>object.written)??[];return new Map(written.map(({id,state})=>[(0,import_chunk_4JRP6GRT.keyOf)(
id),state]))},{cache:new WeakMap});function hasBegun({outcome}){return outcome!==void 0&&outcome.status!=="refused"&&outcome.status!=="skipped"}function wasDone(report,{id,action}){if(report.outcome?.
status==="applied")return!0;let state=writtenKeys(report).get((0,import_chunk_4JRP6GRT.keyOf)(id));return state!==void 0&&(state!=="failed"||action==="hook")}function isUnchecked(report,object){let{action,
checked,movesTo}=object;return action==="error"||movesTo||checked!=="none"&&checked!=="partial"?!1:action==="keep"||!wasDone(report,object)}var VERBS=[{action:"delete",planned:"to delete",done:"delete\
d"},{action:"recreate",planned:"to re-create",done:"re-created"},{action:"update",planned:"to update",done:"updated"},{action:"create",planned:"to create",done:"created"}];function sumOver(reports,count){
return reports.reduce((sum,report)=>sum+count(report),0)}function countWhere(reports,test){return sumOver(reports,report=>report.objects.filter(object=>test(report,object)).length)}function countOf(reports,action){
return countWhere(reports,(_,object)=>object.action===action)}function countUnchecked(reports){return countWhere(reports,isUnchecked)}function hasUnforcedConflicts({command,objects}){return command!==
"drift"&&objects.some(({conflicts,forced})=>conflicts.length>0&&!forced)}function phrase(count,one,many=one){return count>0?[(0,import_chunk_KBAWSQTE.plural)(count,one,many)]:[]}function changePhrases(reports){
let isBegun=reports.some(hasBegun),writes=VERBS.flatMap(({action,planned,done})=>{let finished=countWhere(reports,(report,object)=>object.action===action&&wasDone(report,object)),unfinished=countOf(reports,
action)-finished;return[...phrase(finished,done),...phrase(unfinished,isBegun?`not ${done}`:planned)]}),noun=reports.some(report=>report.command==="drift"||hasUnforcedConflicts(report))?"conflict":"ta\
keover",conflicts=sumOver(reports,({counts})=>counts.conflicts);return[...writes,...phrase(countOf(reports,"hook"),"hook","hooks"),...phrase(conflicts,noun,`${noun}s`)]}function countsOf(reports,changes){
let errors=sumOver(reports,countErrors),moves=movesIn(reports),countMoves=isDone=>moves.reduce((sum,move)=>sum+(move.isDone===isDone?move.count:0),0),kept=sumOver(reports,report=>keptObjects(report).length),
unchanged=countOf(reports,"unchanged"),bold=[...phrase(errors,"error","errors"),...changes,...phrase(countUnchecked(reports),"not fully checked")],plain=[...phrase(countMoves(!0),"moved"),...phrase(countMoves(
!1),"to move"),...phrase(kept,"kept"),...reports.length>1?phrase(unchanged,"object unchanged","objects unchanged"):phrase(unchanged,"unchanged")];return(0,import_chunk_KBAWSQTE.joined)([...bold.map(strong=>[
{strong}]),...plain.map(text=>[text])]," \xB7 ")}function isSetNotable(report){return isChanging(report)||report.failed||report.warnings.length>0||countUnchecked([report])>0}function isNotable(run){return reportsIn(
run).some(report=>isSetNotable(report)||report.suspension!==void 0)}function describeCluster(report,outcome){let uncertain="the cluster may hold part of this change";if(outcome.objects.length===0)return uncertain;
let hooks=new Set(report.objects.filter(({action})=>action==="hook").map(({id})=>(0,import_chunk_4JRP6GRT.keyOf)(id))),written=outcome.objects.filter(object=>object.written&&!hooks.has((0,import_chunk_4JRP6GRT.keyOf)(
object.id)));return written.length===0?"no object of the set was changed":report.objects.filter(object=>(0,import_chunk_PYUUXM73.isChange)(object)&&object.action!=="hook").every(object=>wasDone(report,
object))?"the cluster holds this change":written.some(({state})=>state==="applied"||state==="unhealthy")?"the cluster holds part of this change":uncertain}function isDestroy(reports){return reports.some(
({subject})=>subject.destroy==="asked")||reports.every(isDestroyed)}function hasLastingHook({outcome}){return outcome?.objects.some(({state})=>state==="not-undone")??!1}function applyConclusion(reports,status,cluster2){
let act=isDestroy(reports)?"destroy":"apply";switch(status){case"applied":return act==="destroy"?destroyedConclusion(reports):reports.some(isSetNotable)?{icon:"\u2705",headline:"applied",status:"Appli\
ed."}:{icon:"\u2705",headline:"no changes",status:"Applied: there was nothing to change."};case"refused":return{icon:"\u26D4",headline:`${act} refused`,status:reports.some(({outcome})=>outcome?.createdNamespace)?
"Refused: only the namespace was created.":"Refused: nothing was written."};case"skipped":return{icon:"\u23ED\uFE0F",headline:"skipped",status:"Skipped: nothing was written."};case"rolled-back":return{
icon:"\u274C",headline:`${act} failed and was rolled back`,status:reports.some(hasLastingHook)?"Failed: the set's objects were rolled back, but not what its hooks did.":"Failed: every write was rolled\
 back."};case"failed":return{icon:"\u274C",headline:`${act} failed`,status:`Failed: ${cluster2}.`};case"cancelled":return{icon:"\u26D4",headline:`${act} cancelled`,status:`Cancelled: ${cluster2}.`}}}function exceptKept(reports){
let moving=reports.filter(({subject})=>subject.destroy==="asked").flatMap(movedObjects),kept=reports.flatMap(keptObjects).length+moving.length;return kept>0?`, except for ${(0,import_chunk_KBAWSQTE.plural)(
kept,"object")}`:""}function nothingToDestroy(reports,status){return{icon:reports.some(({warnings})=>warnings.length>0)?"\u26A0\uFE0F":"\u2705",headline:"nothing to destroy",status}}function destroyedConclusion(reports){
if(!reports.some(isDestroyed))return nothingToDestroy(reports,"Applied: there was nothing to destroy.");let except=exceptKept(reports);return{icon:"\u2705",headline:`destroyed${except}`,status:`Destro\
yed${except}.`}}function isRisky(report){let{objects,counts,warnings}=report;return counts.deleted+countOf([report],"recreate")+counts.conflicts+warnings.length>0||isDestroyed(report)||objects.some(({
needsReview})=>needsReview)}function planConclusion(reports,command){let isDrift=command==="drift";if(reports.some(report=>countErrors(report)>0))return{icon:"\u274C",headline:`${isDrift?"drift check":
command==="apply"?"plan":command} failed`,status:"Nothing is applied until the errors are fixed."};if(isDestroy(reports))return reports.some(isDestroyed)?{icon:"\u26A0\uFE0F",headline:`to be destroyed${exceptKept(
reports)}`,status:"Planned: not destroyed yet."}:nothingToDestroy(reports,"Planned: there is nothing to destroy.");let status=isDrift?"Drift check: nothing was written.":"Planned: not applied yet.";return isDrift&&
reports.some(({hasChanges})=>hasChanges)?{icon:"\u26A0\uFE0F",headline:"drift found",status}:!isDrift&&reports.some(isChanging)?reports.some(hasUnforcedConflicts)?{icon:"\u26D4",status:"Planned: the c\
onflicts will refuse the apply."}:{icon:reports.some(isRisky)?"\u26A0\uFE0F":"\u{1F4CB}",status}:countUnchecked(reports)>0?{icon:"\u26A0\uFE0F",headline:"not everything could be checked",status}:isDrift?
{icon:"\u2705",headline:"no drift",status}:reports.some(({warnings})=>warnings.length>0)?{icon:"\u26A0\uFE0F",headline:"needs attention",status}:{icon:"\u2705",headline:"no changes",status:"Planned: t\
here is nothing to apply."}}function isChanging(report){return report.hasChanges||isDestroyed(report)||isRenamed(report)?!0:movedObjects(report).length+arrivingObjects(report).length>0}function conclusionOf(report){
let{command,outcome}=report;return outcome?applyConclusion([report],outcome.status,describeCluster(report,outcome)):planConclusion([report],command)}function renamePhrase({outcome}){return outcome?.status===
"applied"?"renamed":"to be renamed"}function verdictOf(report){let{icon,headline,status}=conclusionOf(report),changes=[...changePhrases([report]),...isRenamed(report)?[renamePhrase(report)]:[]];return{
icon,headline:headline??changes.join(", "),counts:countsOf([report],headline?changes:[]),status}}var RESULTS={applied:"applied",failed:"failed","rolled-back":"rolled back",cancelled:"cancelled",refused:"\
refused",skipped:"skipped"},URGENT=["\u274C","\u26D4","\u26A0\uFE0F"];function isIdle(report){let{outcome,objects}=report;return!(outcome?.status==="skipped"||outcome?.status==="refused"&&outcome.reasons.
length===0)||objects.length===0||countErrors(report)>0?!1:!isSetNotable({...report,failed:!1})}function chartChange({chart,subject}){if(!chart||chart.before===chart.after)return[];let{before,after}=chart,
name=after.slice(0,after.lastIndexOf(" ")+1);if(!before)return["chart ",{code:name===`${subject.name} `?after.slice(name.length):after}];let start=before.startsWith(name)?name.length:0;return["chart ",
{code:before.slice(start)}," \u2192 ",{code:after.slice(start)}]}function destruction(report){let{subject,outcome}=report,hasLeft=subject.destroy==="removed";return isDestroyed(report)?[{strong:outcome?.
status==="applied"?"destroyed":"to be destroyed"},hasLeft?", as it is removed or disabled":""]:hasLeft?["removed or disabled"]:[]}function renaming(report){return(report.renamedFrom??[]).map(code=>[`${renamePhrase(
report)} from `,{code}])}function waiting({leftUnhealthy}){return leftUnhealthy?[{strong:`${(0,import_chunk_KBAWSQTE.plural)(leftUnhealthy,"object")} not yet seen healthy`},", so the apply waits and m\
ay fail"]:[]}function moveText({count,isDone},direction,set){return[`${count} ${isDone?"moved":"to move"} ${direction} `,{code:set}]}function countRestarts({command,objects}){return command==="plan"?objects.
filter(({restarts})=>restarts).length:0}function changesOf(report,moves){let counts=[...phrase(countErrors(report),"error","errors"),...changePhrases([report]),...phrase(countRestarts(report),"workloa\
d to restart","workloads to restart"),...phrase(countUnchecked([report]),"not fully checked"),...phrase(keptObjects(report).length,"kept"),...phrase(report.warnings.length,"warning","warnings")],parts=[
report.suspension?[{strong:"suspended"}]:[],destruction(report),...renaming(report),chartChange(report),counts.length>0?[counts.join(", ")]:[],...moves,waiting(report)];return(0,import_chunk_KBAWSQTE.joined)(
parts," \xB7 ")}function urgencyOf({icon,report}){return URGENT.includes(icon)?URGENT.indexOf(icon):URGENT.length+ +(report.outcome?.status==="skipped")}function rankOf({report}){return isDestroyed(report)?
0:isRemnant(report)?3:chartChange(report).length>0?1:2}function iconOf(report,hasMoves){let hasNews=isSetNotable(report)&&!isIdle(report),{icon}=conclusionOf(report);return report.leftUnhealthy&&!URGENT.
includes(icon)?"\u26A0\uFE0F":hasNews?icon:hasMoves?report.outcome?icon:"\u{1F4CB}":isRemnant(report)&&!isIdle(report)?"\u{1F4CC}":void 0}function rowsOf(sets){let allMoves=movesIn(sets),departures=Map.
groupBy(allMoves,({from})=>from),arrivals=Map.groupBy(allMoves,({to})=>to);return sets.flatMap(report=>{let{name}=report.subject,moves=[...(departures.get(name)??[]).map(move=>moveText(move,"to",move.
to)),...(arrivals.get(name)??[]).map(move=>moveText(move,"from",move.from))],icon=iconOf(report,moves.length>0);return icon?[{report,icon,changes:changesOf(report,moves)}]:[]}).sort((a,b)=>urgencyOf(a)-
urgencyOf(b)||rankOf(a)-rankOf(b))}function tableOf(rows){let isApply=rows.some(({report})=>report.outcome),resultOf=({outcome})=>outcome?[RESULTS[outcome.status]]:[];return{title:"",icon:"",layout:"t\
able",columns:isApply?["Set","Result","Changes"]:["Set","Changes"],entries:rows.map(({report,icon,changes})=>({icon,head:[{code:report.subject.name}],cells:isApply?[resultOf(report),changes]:[changes]}))}}
function describeResults(sets){return Object.entries(RESULTS).flatMap(([status,label])=>{let count=sets.filter(({outcome})=>outcome?.status===status).length;return count>0?[{count,label}]:[]}).map(({count,
label},index)=>`${index===0?(0,import_chunk_KBAWSQTE.plural)(count,"set"):count} ${label}`).join(", ")||"no set was changed"}function appliedConclusion(reports,shown,{status}){let begun=shown.filter(hasBegun),
isUndone=status==="rolled-back"&&begun.every(({outcome})=>outcome?.status===status),holdsForAll=status==="applied"||status==="cancelled"||isUndone||begun.length===0;return applyConclusion(reports,holdsForAll?
status:"failed",describeResults(shown))}function describePlan(sets){let destroyed=sets.filter(isDestroyed).length,moving=new Set(movesIn(sets).flatMap(({from,to})=>[from,to])),changed=sets.filter(set=>isChanging(
set)||moving.has(set.subject.name)).length-destroyed;return changed===0?`${(0,import_chunk_KBAWSQTE.plural)(destroyed,"set")} to destroy`:[`${(0,import_chunk_KBAWSQTE.plural)(changed,"set")} to change`,
...phrase(destroyed,"to destroy")].join(", ")}function fileVerdictOf(overall,sets,shown){let reports=[overall,...sets],{command,outcome}=overall,{icon,headline,status}=outcome?appliedConclusion(reports,
shown,outcome):planConclusion(reports,command);return{icon,headline:headline??describePlan(sets),counts:countsOf(reports,changePhrases(reports)),status}}var MIN_SETS_FOR_ONE_CAUSE=3;function setsOf(entries){
return[...new Set(entries.flatMap(({set})=>set??[]))]}function withOneCause(same,message){let places=same.map(({set,entry})=>(0,import_chunk_KBAWSQTE.joined)([set?[{code:set}]:[],entry.head],": "));return{
sets:setsOf(same),head:[],message,places}}function mergeEntries(all,{causes}){let byMessage=Map.groupBy(causes?all:[],({entry})=>entry.message),isShared=([message,same])=>message!==void 0&&setsOf(same).
length>=MIN_SETS_FOR_ONE_CAUSE,sharedCauses=new Set([...byMessage].filter(isShared).map(([message])=>message)),headOf=({entry})=>JSON.stringify([entry.head,entry.cells]);return[...Map.groupBy(all,one=>{
let{message,diff}=one.entry;return sharedCauses.has(message)?message:diff?one:`${headOf(one)} ${message}`}).values()].flatMap(same=>{let[first]=same;if(!first)return[];if(new Set(same.map(headOf)).size>
1)return[withOneCause(same,first.entry.message)];let members=first.entry.members&&same.flatMap(({entry})=>entry.members??[]);return[{...first.entry,sets:setsOf(same),members}]})}function mergeSections(all){
return[...Map.groupBy(all,({section})=>section.title).values()].flatMap(same=>{let first=same[0]?.section;if(!first)return[];let entries=same.flatMap(({set,section})=>section.entries.map(entry=>({set,
entry}))),advice=new Map(same.flatMap(({section})=>section.advice??[]).map(text=>[JSON.stringify(text),text]));return[{...first,entries:mergeEntries(entries,first),advice:[...advice.values()]}]})}function messageEntries(messages=[]){
return messages.map(message=>({head:[],message}))}function groupEntry(entry,objects){return objects.length>0?[{...entry,members:objects.map(({id})=>id)}]:[]}var FEW_SETS=4;function hasList({members,places,
sets=[]}){return members!==void 0||places!==void 0||sets.length>FEW_SETS}function listOf({members=[],places}){return places??(0,import_chunk_KBAWSQTE.listed)(members)}var NOTES_IN_ROW=["delete","recre\
ate","keep"],UNCHECKED_LABELS={none:"Not checked",partial:"Partly checked"};function reviewSection(report){let{command,objects,outcome}=report,isPending=outcome?!hasBegun(report):command==="plan";return{
title:"Needs a review",icon:"\u{1F6D1}",layout:"signal",entries:[...Map.groupBy(objects.filter(({needsReview})=>isPending&&needsReview),({needsReview})=>needsReview)].flatMap(([message,members])=>groupEntry(
{head:[],message},members))}}function warningSection({warnings}){return{title:"Warnings",icon:"\u26A0\uFE0F",layout:"signal",entries:messageEntries(warnings)}}function objectsByNote(objects){let pairs=objects.
filter(({action})=>!NOTES_IN_ROW.includes(action)).flatMap(object=>object.notes.map(note=>({object,note}))),groups=[...Map.groupBy(pairs,({note})=>note)];return new Map(groups.map(([note,group])=>[note,
group.map(({object})=>object)]))}function areSame(a,b){return a.length===b.length&&a.every((object,index)=>object===b[index])}function noteSection(report){let{objects,notes}=report,byNote=objectsByNote(
objects),unchecked=objects.filter(object=>isUnchecked(report,object)&&object.action!=="delete"&&object.action!=="keep"),uncheckedEntries=[];for(let[checked,label]of Object.entries(UNCHECKED_LABELS)){let members=unchecked.
filter(object=>object.checked===checked),shared=[...byNote].filter(([,noted])=>areSame(noted,members)).map(([note])=>note);for(let note of shared)byNote.delete(note);uncheckedEntries.push(...groupEntry(
{head:[{strong:label}],message:shared.join(" ")},members))}let restarting=objects.filter(({restarts})=>restarts);return{title:"Notes",icon:"\u{1F4A1}",layout:"rows",entries:[...groupEntry({head:[{strong:"\
Pods restart"}]},restarting),...uncheckedEntries,...messageEntries(notes),...[...byNote].flatMap(([message,members])=>groupEntry({head:[],message},members))]}}var PROSE=new Set(["description","title",
"example","externalDocs"]),RULES="x-kubernetes-validations",WIDTH=100,NESTED=new Map([["items","[]"],["additionalProperties",".*"]]);function brief(value){return value===void 0?"none":(0,import_chunk_KBAWSQTE.clip)(
JSON.stringify(value),WIDTH)}function briefBeside(value,other){let text=JSON.stringify(value)??"",otherText=JSON.stringify(other)??"",shared=0;for(;shared<text.length&&text[shared]===otherText[shared];)
shared++;return shared>WIDTH/2&&Math.max(text.length,otherText.length)>WIDTH?(0,import_chunk_KBAWSQTE.clip)(`\u2026${text.slice(shared-WIDTH/4)}`.toWellFormed(),WIDTH):brief(value)}function without(list,others){
let known=new Set((0,import_chunk_ZENQ4PS4.isList)(others)?others.map(element=>JSON.stringify(element)):[]);return(0,import_chunk_ZENQ4PS4.isList)(list)?list.filter(element=>!known.has(JSON.stringify(
element))):[]}function gainsRule(before,after){let expressionsOf=rules=>new Set((0,import_chunk_ZENQ4PS4.isList)(rules)?rules.map(rule=>(0,import_chunk_ZENQ4PS4.get)(rule,"rule")):[]),old=expressionsOf(
before),next=expressionsOf(after);return next.size>old.size&&next.isSupersetOf(old)}function tightens(keyword,oldSchema,newSchema){let before=(0,import_chunk_ZENQ4PS4.get)(oldSchema,keyword),after=(0,import_chunk_ZENQ4PS4.get)(
newSchema,keyword);if(/^(?:nullable|x-kubernetes-(?:preserve-unknown-fields|int-or-string))$/.test(keyword))return after!==!0;if(after===void 0||keyword==="default"||/^x-kubernetes-(?:list|map)-/.test(
keyword))return!1;if(keyword===RULES)return gainsRule(before,after);if(keyword==="required")return without(after,before).length>0;if(keyword.startsWith("exclusive")){let bound=keyword.slice(9).toLowerCase();
return after===!0&&(0,import_chunk_ZENQ4PS4.get)(oldSchema,bound)===(0,import_chunk_ZENQ4PS4.get)(newSchema,bound)}return before===void 0?after!==!1&&!(after===0&&/^min[A-Z]/.test(keyword)):keyword===
"enum"?without(before,after).length>0:keyword.startsWith("max")?Number(after)<Number(before):keyword.startsWith("min")?Number(after)>Number(before):keyword==="multipleOf"?Number(before)%Number(after)!==
0:keyword==="type"&&!(before==="integer"&&after==="number")}function describeRules(before,after){let arriving=without(after,before),leaving=without(before,after),twinIn=(rules,rule)=>rules.find(other=>(0,import_chunk_ZENQ4PS4.get)(
other,"rule")===(0,import_chunk_ZENQ4PS4.get)(rule,"rule")),added=arriving.filter(rule=>!twinIn(leaving,rule)),removed=leaving.filter(rule=>!twinIn(arriving,rule)),describe=(rule,verb,other)=>`rule ${briefBeside(
(0,import_chunk_ZENQ4PS4.get)(rule,"rule"),(0,import_chunk_ZENQ4PS4.get)(other,"rule"))} ${verb}`,changed=arriving.flatMap(rule=>{let old=twinIn(leaving,rule);if(!old)return[];let keys=(0,import_chunk_ZENQ4PS4.keysOf)(
rule,old).filter(key=>!(0,import_chunk_ZENQ4PS4.equal)((0,import_chunk_ZENQ4PS4.get)(rule,key),(0,import_chunk_ZENQ4PS4.get)(old,key)));return describe(rule,`changed (${keys.join(", ")})`)});return[...added.
map((rule,index)=>describe(rule,"added",removed[index])),...removed.map((rule,index)=>describe(rule,"removed",added[index])),...changed].join(", ")||"rules reordered"}function describeKeyword(keyword,before,after){
if(keyword===RULES)return describeRules(before,after);let name=keyword.replace(/^x-kubernetes-/,"");if(!(0,import_chunk_ZENQ4PS4.isList)(before??[])||!(0,import_chunk_ZENQ4PS4.isList)(after??[]))return`${name}\
 ${briefBeside(before,after)} \u2192 ${briefBeside(after,before)}`;let items=(sign,list)=>list.map(element=>sign+brief(element));return`${name} ${[...items("+",without(after,before)),...items("-",without(
before,after))].join(" ")||"reordered"}`}function compareSchemas(before,after,path=[]){if((0,import_chunk_ZENQ4PS4.equal)(before,after))return[];if(before===void 0||after===void 0)return[{path,verb:after===
void 0?"removed":"added"}];let details=[],isTighter=!1,nested=(0,import_chunk_ZENQ4PS4.keysOf)(after,before).flatMap(keyword=>{let old=(0,import_chunk_ZENQ4PS4.get)(before,keyword),next=(0,import_chunk_ZENQ4PS4.get)(
after,keyword),step=NESTED.get(keyword);return keyword==="properties"?(0,import_chunk_ZENQ4PS4.keysOf)(next,old).flatMap(name=>compareSchemas((0,import_chunk_ZENQ4PS4.get)(old,name),(0,import_chunk_ZENQ4PS4.get)(
next,name),[...path,(0,import_chunk_FCRYXT6A.printPath)([name])])):step&&(0,import_chunk_ZENQ4PS4.isMap)(old)&&(0,import_chunk_ZENQ4PS4.isMap)(next)?compareSchemas(old,next,[...path,step]):(0,import_chunk_ZENQ4PS4.equal)(
old,next)?[]:PROSE.has(keyword)?[{path,verb:"reworded"}]:(details.push(describeKeyword(keyword,old,next)),isTighter||=tightens(keyword,before,after),[])});return details.length>0?[{path,verb:isTighter?
"tightened":"changed",detail:details.join(", ")},...nested]:nested}var SIGNS=[["removed","-"],["tightened","!"],["added","+"],["changed"," "]];function braced([first=[],...others]){if(others.length===
0)return first.join("")||".";let most=others.reduce((least,path)=>Math.min(least,path.length),first.length)-1,head=0,tail=0;for(;head<most&&others.every(path=>path[head]===first[head]);)head++;for(;head+
tail<most&&others.every(path=>path.at(-1-tail)===first.at(-1-tail));)tail++;let all=[first,...others].map(path=>path.slice(head,path.length-tail).join("")),middles=all.length>4?[...all.slice(0,3),` an\
d ${all.length-3} more`]:all;return`${first.slice(0,head).join("")}{${middles}}${first.slice(first.length-tail).join("")}`}function schemaChangeLines(changes){let lines=SIGNS.flatMap(([verb,sign])=>[...Map.
groupBy(changes.filter(change=>change.verb===verb),({path,detail})=>`${path.at(-1)} ${detail}`).values()].map(same=>{let detail=same[0]?.detail;return{sign,text:`${braced(same.map(({path})=>path))}${detail?
` ${verb}: ${detail}`:""}`}})),reworded=changes.filter(({verb})=>verb==="reworded").length;return reworded>0?[...lines,{sign:" ",text:`${(0,import_chunk_KBAWSQTE.plural)(reworded,"description")} rewor\
ded`}]:lines}function compareVersions(name,before,after){if(before===void 0||after===void 0){let flags=["served","storage"].filter(flag=>(0,import_chunk_ZENQ4PS4.get)(after??before,flag)===!0),text=`v\
ersion ${name}${flags.length>0?` (${flags.join(", ")})`:""}`;return{lines:[{sign:after?"+":"-",text}],changes:[],summary:`version ${name} ${after?"added":"removed"}`}}let changes=compareSchemas((0,import_chunk_ZENQ4PS4.dig)(
before,"schema","openAPIV3Schema"),(0,import_chunk_ZENQ4PS4.dig)(after,"schema","openAPIV3Schema")),settings=(0,import_chunk_ZENQ4PS4.keysOf)(after,before).filter(key=>key!=="schema"&&!(0,import_chunk_ZENQ4PS4.equal)(
(0,import_chunk_ZENQ4PS4.get)(before,key),(0,import_chunk_ZENQ4PS4.get)(after,key))),lines=[...settings.map(key=>({sign:"!",text:describeKeyword(key,(0,import_chunk_ZENQ4PS4.get)(before,key),(0,import_chunk_ZENQ4PS4.get)(
after,key))})),...schemaChangeLines(changes)];return{lines:lines.length>0?[{sign:"@",text:`version ${name}`},...lines]:[],changes,summary:settings.length>0?`${settings.join(", ")} of ${name} changed`:
void 0}}function compareAllVersions(before,after){let byName=versions2=>new Map((0,import_chunk_ZENQ4PS4.listAt)(versions2).map(version=>[(0,import_chunk_ZENQ4PS4.textAt)(version,"name")??"",version])),
old=byName(before),next=byName(after),versions=[...new Set([...next.keys(),...old.keys()])].map(name=>compareVersions(name,old.get(name),next.get(name))),byVerb=Map.groupBy(versions.flatMap(({changes})=>changes),
({verb})=>verb),counts=SIGNS.filter(([verb])=>byVerb.has(verb)).map(([verb],index)=>{let count=byVerb.get(verb)?.length??0;return`${index===0?(0,import_chunk_KBAWSQTE.plural)(count,"field"):count} ${verb}`});
return{lines:versions.toSorted((a,b)=>+(b.lines.length===1)-+(a.lines.length===1)).flatMap(({lines})=>lines),summary:[...versions.flatMap(({summary})=>summary??[]),...counts].join(", ")||"no field cha\
nges"}}var summaries=new WeakMap;function summariseVersions(before,after){if(!(0,import_chunk_ZENQ4PS4.isList)(after))return compareAllVersions(before,after);let known=summaries.get(after),summary=known&&
known.before===before?known.summary:compareAllVersions(before,after);return summaries.set(after,{before,summary}),summary}var enqueueTaskCalls=0,lastSetTimeoutTime=0;function enqueueTask(callback){if(++enqueueTaskCalls%
10==0&&Date.now()-lastSetTimeoutTime>=50){lastSetTimeoutTime=Date.now(),setTimeout(callback,0);return}let{port1,port2}=new MessageChannel;port1.onmessage=()=>{port1.close(),callback()},port2.postMessage(
void 0)}var Diff=class _Diff{diff(oldStr,newStr,options={}){let callback;typeof options=="function"?(callback=options,options={}):"callback"in options&&(callback=options.callback);let oldString=this.castInput(
oldStr,options),newString=this.castInput(newStr,options),oldTokens=this.removeEmpty(this.tokenize(oldString,options)),newTokens=this.removeEmpty(this.tokenize(newString,options));return this.diffWithOptionsObj(
oldTokens,newTokens,options,callback)}diffWithOptionsObj(oldTokens,newTokens,options,callback){var _a;let done=lastComponent=>{let components=[];for(let component=lastComponent;component;){let previous=component.
previousComponent;delete component.previousComponent,components.push(component),component=previous}components.reverse(),plan&&(components=this.expandDiscarded(components,plan,options));let value=this.
buildValues(components,newTokens,oldTokens);if(value=this.postProcess(value,options),callback){enqueueTask(function(){callback(value)});return}else return value},editLength=1,maxEditLength=oldTokens.length+
newTokens.length;options.maxEditLength!=null&&(maxEditLength=Math.min(maxEditLength,options.maxEditLength));let maxExecutionTime=(_a=options.timeout)!==null&&_a!==void 0?_a:1/0,abortAfterTimestamp=Date.
now()+maxExecutionTime,oldNormalizedAll=oldTokens.map(token=>this.normalizeToken(token,options)),newNormalizedAll=newTokens.map(token=>this.normalizeToken(token,options)),plan=this.buildDiscardPlan(oldTokens,
newTokens,oldNormalizedAll,newNormalizedAll,options),oldNormalized=plan?plan.discard.oldSkNorm:oldNormalizedAll,newNormalized=plan?plan.discard.newSkNorm:newNormalizedAll,newLen=newNormalized.length,oldLen=oldNormalized.
length;if(plan&&(maxEditLength-=plan.discard.discardedOld+plan.discard.discardedNew),maxEditLength<0){callback&&enqueueTask(function(){callback(void 0)});return}let initialPath={oldPos:-1,lastComponent:void 0},
newPos=this.extractCommon(initialPath,newNormalized,oldNormalized,0,options);if(initialPath.oldPos+1>=oldLen&&newPos+1>=newLen)return done(initialPath.lastComponent);let offset=newLen+1,bestPath=new Array(
oldLen+newLen+3);bestPath[offset]=initialPath;let minDiagonalToConsider=-1/0,maxDiagonalToConsider=1/0;initialPath.oldPos+1>=oldLen&&(maxDiagonalToConsider=-1),newPos+1>=newLen&&(minDiagonalToConsider=
1);let execEditLength=()=>{for(let k=Math.max(minDiagonalToConsider,-editLength);k<=Math.min(maxDiagonalToConsider,editLength);k+=2){let basePath,removePath=bestPath[offset+k-1],addPath=bestPath[offset+
k+1];removePath&&(bestPath[offset+k-1]=void 0);let canAdd=addPath&&addPath.oldPos-k<newLen,canRemove=removePath&&removePath.oldPos+1<oldLen;if(!canAdd&&!canRemove){bestPath[offset+k]=void 0;continue}if(!canRemove||
canAdd&&removePath.oldPos<addPath.oldPos?basePath=this.addToPath(addPath,!0,!1,0,options):basePath=this.addToPath(removePath,!1,!0,1,options),newPos=this.extractCommon(basePath,newNormalized,oldNormalized,
k,options),basePath.oldPos+1>=oldLen&&newPos+1>=newLen)return done(basePath.lastComponent)||!0;bestPath[offset+k]=basePath,basePath.oldPos+1>=oldLen&&(maxDiagonalToConsider=Math.min(maxDiagonalToConsider,
k-1)),newPos+1>=newLen&&(minDiagonalToConsider=Math.max(minDiagonalToConsider,k+1))}editLength++};if(callback)(function exec(){enqueueTask(function(){if(editLength>maxEditLength||Date.now()>abortAfterTimestamp)
return callback(void 0);execEditLength()||exec()})})();else for(;editLength<=maxEditLength&&Date.now()<=abortAfterTimestamp;){let ret=execEditLength();if(ret)return ret}}addToPath(path,added,removed,oldPosInc,options){
let last=path.lastComponent;return last&&!options.oneChangePerToken&&last.added===added&&last.removed===removed?{oldPos:path.oldPos+oldPosInc,lastComponent:{count:last.count+1,added,removed,previousComponent:last.
previousComponent}}:{oldPos:path.oldPos+oldPosInc,lastComponent:{count:1,added,removed,previousComponent:last}}}extractCommon(basePath,newTokens,oldTokens,k,options){let newLen=newTokens.length,oldLen=oldTokens.
length,oldPos=basePath.oldPos,newPos=oldPos-k,commonCount=0;for(;newPos+1<newLen&&oldPos+1<oldLen&&this.equals(oldTokens[oldPos+1],newTokens[newPos+1],options);)newPos++,oldPos++,commonCount++,options.
oneChangePerToken&&(basePath.lastComponent={count:1,previousComponent:basePath.lastComponent,added:!1,removed:!1});return commonCount&&!options.oneChangePerToken&&(basePath.lastComponent={count:commonCount,
previousComponent:basePath.lastComponent,added:!1,removed:!1}),basePath.oldPos=oldPos,newPos}equals(left,right,options){return options.comparator?options.comparator(left,right):left===right}normalizeToken(token,options){
return options.ignoreCase&&typeof token=="string"?token.toLowerCase():token}buildDiscardPlan(oldTokens,newTokens,oldNormalized,newNormalized,options){if(options.comparator||this.equals!==_Diff.prototype.
equals)return;let minLen=Math.min(oldNormalized.length,newNormalized.length),prefixLen=0;for(;prefixLen<minLen&&oldNormalized[prefixLen]===newNormalized[prefixLen];)prefixLen++;let oldValues=new Set;for(let i=prefixLen;i<
oldNormalized.length;i++)oldValues.add(oldNormalized[i]);let newValues=new Set;for(let i=prefixLen;i<newNormalized.length;i++)newValues.add(newNormalized[i]);function buildSkeleton(norm,otherValues){let skNorm=[],
skToOrig=[];for(let i=prefixLen;i<norm.length;i++)!Number.isNaN(norm[i])&&otherValues.has(norm[i])&&(skNorm.push(norm[i]),skToOrig.push(i));return{skNorm,skToOrig}}let oldS=buildSkeleton(oldNormalized,
newValues),newS=buildSkeleton(newNormalized,oldValues);return{prefixLen,discard:{oldSkNorm:oldS.skNorm,newSkNorm:newS.skNorm,oldSkToOrig:oldS.skToOrig,newSkToOrig:newS.skToOrig,discardedOld:oldNormalized.
length-prefixLen-oldS.skNorm.length,discardedNew:newNormalized.length-prefixLen-newS.skNorm.length}}}expandDiscarded(components,plan,options){let{prefixLen,discard}=plan,endOld=prefixLen+discard.discardedOld+
discard.oldSkNorm.length,endNew=prefixLen+discard.discardedNew+discard.newSkNorm.length,out=[];function emit(count,added,removed){if(options.oneChangePerToken)for(let i=0;i<count;i++)out.push({added,removed,
count:1});else count&&out.push({added,removed,count})}emit(prefixLen,!1,!1);let skOld=0,skNew=0,oldGapStart=prefixLen,newGapStart=prefixLen;for(let component of components)if(component.added)skNew+=component.
count;else if(component.removed)skOld+=component.count;else{let equalCount=0;for(let i=0;i<component.count;i++){let oldGapEnd=discard.oldSkToOrig[skOld++],newGapEnd=discard.newSkToOrig[skNew++];(oldGapEnd!==
oldGapStart||newGapEnd!==newGapStart)&&(emit(equalCount,!1,!1),equalCount=0,emit(oldGapEnd-oldGapStart,!1,!0),emit(newGapEnd-newGapStart,!0,!1)),equalCount++,oldGapStart=oldGapEnd+1,newGapStart=newGapEnd+
1}emit(equalCount,!1,!1)}return emit(endOld-oldGapStart,!1,!0),emit(endNew-newGapStart,!0,!1),out}removeEmpty(array){let ret=[];for(let i=0;i<array.length;i++)array[i]&&ret.push(array[i]);return ret}castInput(value,options){
return value}tokenize(value,options){return Array.from(value)}join(chars){return chars.join("")}postProcess(changeObjects,options){return changeObjects}get useLongestToken(){return!1}buildValues(components,newTokens,oldTokens){
let componentLen=components.length,componentPos=0,newPos=0,oldPos=0;for(;componentPos<componentLen;componentPos++){let component=components[componentPos];if(component.removed)component.value=this.join(
oldTokens.slice(oldPos,oldPos+component.count)),oldPos+=component.count;else{if(!component.added&&this.useLongestToken){let value=newTokens.slice(newPos,newPos+component.count);value=value.map(function(value2,i){
let oldValue=oldTokens[oldPos+i];return oldValue.length>value2.length?oldValue:value2}),component.value=this.join(value)}else component.value=this.join(newTokens.slice(newPos,newPos+component.count));
newPos+=component.count,component.added||(oldPos+=component.count)}}return components}},CharacterDiff=class extends Diff{},characterDiff=new CharacterDiff;function diffChars(oldStr,newStr,options){return characterDiff.
diff(oldStr,newStr,options)}var ArrayDiff=class extends Diff{tokenize(value){return value.slice()}join(value){return value}removeEmpty(value){return value}},arrayDiff=new ArrayDiff;function diffArrays(oldArr,newArr,options){
return arrayDiff.diff(oldArr,newArr,options)}var WIDE=100,KEPT_AROUND_CUT=16,WIDEST_CONTEXT=60,MAX_EDITS=1e3;function signed(sign,texts){return texts.map(text=>({sign,text}))}function compare(before,after,maxEditLength){
let most=Math.min(before.length,after.length),head=0,tail=0;for(;head<most&&before[head]===after[head];)head++;for(;tail<most-head&&before.at(-1-tail)===after.at(-1-tail);)tail++;let old=before.slice(
head,before.length-tail),next=after.slice(head,after.length-tail),middle=(old.length>0&&next.length>0?diffArrays(old,next,{maxEditLength}):void 0)?.map(({added,removed,value})=>({sign:added?"+":removed?
"-":" ",tokens:value}))??[{sign:"-",tokens:old},{sign:"+",tokens:next}];return[{sign:" ",tokens:before.slice(0,head)},...middle,{sign:" ",tokens:before.slice(before.length-tail)}].filter(({tokens})=>tokens.
length>0)}function narrowed(before,after){if(Math.min(before.trim().length,after.trim().length)<=WIDE)return[before,after];let shown=compare(before.split(/\b/),after.split(/\b/),MAX_EDITS/10).map(({sign,
tokens})=>{let text=tokens.join(""),start=text.length-text.trimStart().length+KEPT_AROUND_CUT,isLong=sign===" "&&text.length>start+KEPT_AROUND_CUT+5;return{sign,text:isLong?`${text.slice(0,start)}\u2026${text.
slice(-KEPT_AROUND_CUT)}`:text}}),side=other=>shown.map(({sign,text})=>sign===other?"":text).join("");return[side("+"),side("-")]}function changedLines(run,previous){if(!(previous?.sign==="-"&&previous.
tokens.length===run.tokens.length))return[...signed("-",previous?.sign==="-"?previous.tokens:[]),...signed("+",run.tokens)];let both=run.tokens.map((text,index)=>narrowed(previous.tokens[index]??"",text));
return[...signed("-",both.map(([old])=>old)),...signed("+",both.map(([,next])=>next))]}function split(runs,context){let hunks2=[[]],add=lines=>hunks2.at(-1)?.push(lines),around=texts=>signed(" ",texts.
map(text=>(0,import_chunk_KBAWSQTE.clip)(text,text.length-text.trimStart().length+WIDEST_CONTEXT)));for(let[index,run]of runs.entries()){let previous=runs[index-1],next=runs[index+1];run.sign==="+"?add(
changedLines(run,previous)):run.sign==="-"?add(next?.sign==="+"?[]:signed("-",run.tokens)):previous&&next&&run.tokens.length<=2*context?add(around(run.tokens)):(previous&&add(around(run.tokens.slice(0,
context-1))),hunks2.push([]),next&&add(around(run.tokens.slice(-context))))}return hunks2.map(hunk=>hunk.flat()).filter(hunk=>hunk.length>0)}function trimmed(hunk){let lines=hunk.filter(({sign,text})=>sign!==
" "||/[^\s{}[\],]/.test(text)),indent=lines.reduce((least,{text})=>Math.min(least,/^ *(?=[^ ])/.exec(text)?.[0].length??least),999);return indent===999?lines:lines.map(({sign,text})=>({sign,text:text.
slice(indent)}))}function hunks(before,after){let all=split(compare(before,after,MAX_EDITS),before.length>100?1:2).map(trimmed);return[...Map.groupBy(all,hunk=>JSON.stringify(hunk.filter(({sign})=>sign!==
" "))).values()].flatMap(([first=[],...others],index)=>[...signed(" ",index>0?["\u2026"]:[]),...first,...signed(" ",others.length>0?[`\u2026 ${others.length} more alike`]:[])])}var schema=import_chunk_FVFGFBL3.DUMP_SCHEMA.
withTags({...import_chunk_FVFGFBL3.intYaml11Tag,identify:value=>(0,import_chunk_ZENQ4PS4.isBigInteger)(value)||import_chunk_FVFGFBL3.intYaml11Tag.identify(value),represent:value=>JSON.stringify(value)});
function yamlLines(value,sorted=!1){return(0,import_chunk_FVFGFBL3.dump)(value,{schema,sortKeys:sorted&&((a,b)=>+(b==="name")-+(a==="name")||(a<b?-1:1)),lineWidth:-1,noRefs:!0,seqNoIndent:!0,quoteStyle:"\
double"}).replace(/\n(?:\.\.\.\n)?$/,"").split(`
`)}function isVersions(id,{path,before,after}){return(0,import_chunk_4JRP6GRT.typeOf)(id)===import_chunk_4JRP6GRT.CRD&&(0,import_chunk_FCRYXT6A.printPath)(path)===".spec.versions"&&(0,import_chunk_ZENQ4PS4.isList)(
before??[])&&(0,import_chunk_ZENQ4PS4.isList)(after)}function fileLines(text){try{if(text.length>200&&/^[[{].*\n?$/.test(text))return JSON.stringify((0,import_chunk_ZENQ4PS4.parseJson)(text),null,1).split(
`
`)}catch{}return text.split(`
`)}function oneLine(value){return typeof value=="string"&&/^[^\s"[{](?:.*\S)?$/.test(value)&&Number.isNaN(Number(value))&&!/^(?:true|false|null)$/.test(value)?value:JSON.stringify(value)}function valueLines(value){
return value===void 0?[]:(0,import_chunk_ZENQ4PS4.isList)(value)||(0,import_chunk_ZENQ4PS4.isMap)(value)?yamlLines(value,!0):typeof value=="string"&&(value.length>200||value.includes(`
`))?fileLines(value):[oneLine(value)]}function fieldLines(id,field){let{path,before,after,reordered,random,admitted}=field,summary=isVersions(id,field)?summariseVersions(before,after).lines:[];if(summary.
length>0)return summary;let old=valueLines(before),next=valueLines(after);[old,next].every(side=>side.length===0||side.at(-1)==="")&&(old.pop(),next.pop());let lines=hunks(old,next),remark=reordered?"\
 (reordered)":random?" (new on each render)":admitted?" (set by admission)":"",unseen={sign:"!",text:"changed only in its layout, or in what is masked"};return[{sign:"@",text:(0,import_chunk_FCRYXT6A.printPath)(
path)+remark},...lines.length>0?lines:[unseen]]}function changeLines(id,fields){return fields.flatMap(field=>fieldLines(id,field))}function creationLines(id,fields){let shown=fields.map(field=>isVersions(
id,field)?{...field,after:summariseVersions(void 0,field.after).lines.map(({text})=>text)}:field);return shown.length>0?signed("+",yamlLines((0,import_chunk_4JRP6GRT.manifestFromFields)(shown))):[]}function shortValues(before,after,width){
let old=before===void 0?"":oneLine(before),next=after===void 0?"":oneLine(after),shared=0;for(;shared<old.length&&old[shared]===next[shared];)shared++;let longest=Math.max(old.length,next.length),folder=longest>
Math.min(width,28)?Math.max(0,old.slice(0,shared).lastIndexOf("/")):0,from=longest-folder>width&&shared-folder>width/2?shared-Math.floor(width/3):folder,show=text=>text?[{code:(0,import_chunk_KBAWSQTE.clip)(
from?`\u2026${text.slice(from)}`:text,width)}]:["none"];return[show(old),show(next)]}function tailOf(path){let last=path.findLastIndex(step=>typeof step=="string"&&step!=="value"),[key="",...rest]=path.
slice(Math.max(0,last));return(0,import_chunk_KBAWSQTE.clip)(`${typeof key=="string"?key:(0,import_chunk_FCRYXT6A.printPath)([key])}${(0,import_chunk_FCRYXT6A.printPath)(rest)}`,48)}function fieldSummary(id,field){
let{path,op,before,after}=field;if(isVersions(id,field))return[summariseVersions(before,after).summary];let name={code:tailOf(path)};if(op!=="change")return[name,op==="add"?" added":" removed"];let isPlain=value=>typeof value==
"string"?!/\n|^\(masked/.test(value):!(0,import_chunk_ZENQ4PS4.isList)(value)&&!(0,import_chunk_ZENQ4PS4.isMap)(value);return isPlain(before)&&isPlain(after)?[name," ",...(0,import_chunk_KBAWSQTE.joined)(
shortValues(before,after,36)," \u2192 ")]:[name]}function priorityOf({path,admitted}){return admitted?-1:path.at(-1)==="image"?2:+!path.some(step=>step==="labels"||step==="annotations")}function summaryOf(id,fields){
let first=fields.toSorted((a,b)=>priorityOf(b)-priorityOf(a)).slice(0,fields.length>2?1:2),summary=(0,import_chunk_KBAWSQTE.joined)(first.map(field=>fieldSummary(id,field)),", ");return fields.length>
2?[...summary,` and ${fields.length-1} more`]:summary}var MIN_OBJECTS=3,SAMPLED_VALUES=30;function sampleOf({after}){return!(0,import_chunk_ZENQ4PS4.isList)(after)&&!(0,import_chunk_ZENQ4PS4.isMap)(after)?
"":(0,import_chunk_FCRYXT6A.descendants)(after).map(([,value])=>value).filter(value=>typeof value=="string").take(SAMPLED_VALUES).toArray().join()}function frequent(items,keyOf2){let groups=[...Map.groupBy(
items,keyOf2).values()],kept=new Set(groups.filter(({length})=>length>=MIN_OBJECTS).flat());return items.filter(item=>kept.has(item))}function findRepeats(objects){let all=objects.flatMap((object,index)=>object.
fields.map(field=>({object,index,field}))),repeats=new Map,repeated=new Set,candidates=[...Map.groupBy(all,({field})=>(0,import_chunk_FCRYXT6A.printPath)(field.path)).values()].filter(same=>same.length>=
MIN_OBJECTS).map(same=>frequent(same,({field})=>sampleOf(field)));for(let same of Map.groupBy(candidates.flat(),({field})=>JSON.stringify(field)).values()){let[first]=same;if(!first||same.length<MIN_OBJECTS)
continue;let key=same.map(({index})=>index).join(),repeat=repeats.get(key)??{members:same.map(({object})=>object),fields:[]};repeat.fields.push(first.field),repeats.set(key,repeat);for(let one of same)
repeated.add(one)}let own=Map.groupBy(all.filter(one=>!repeated.has(one)),({object})=>object),rest=objects.filter(object=>own.has(object)||object.fields.length===0);return{repeats:[...repeats.values()].
sort((a,b)=>b.members.length-a.members.length),rest:new Map(rest.map(object=>[object,own.get(object)?.map(({field})=>field)??[]]))}}var MIN_OBJECTS_FOR_ONE_REASON=5,NAMES_IN_ROW=30;function withAction({
objects},action){return objects.filter(object=>object.action===action)}function titleOf(report,action,title){let objects=withAction(report,action),done=objects.filter(object=>wasDone(report,object));return!report.
outcome||done.length===objects.length?title:`${title} (${done.length>0?"done in part":"planned"})`}function location(source){return source?[{code:`${source.file}:${source.line}`}]:[]}function tagsOf(report,object){
let{action,cause,restarts}=object,checked=isUnchecked(report,object)?object.checked:void 0;return[restarts&&"restarts",cause==="drift"&&action!=="update"&&"drift",action!=="delete"&&action!=="keep"&&checked===
"partial"&&"partly checked",checked==="none"&&"unchecked"].map(tag=>tag?[{strong:tag}]:[])}function row(report,object,...details){return(0,import_chunk_KBAWSQTE.joined)([(0,import_chunk_KBAWSQTE.named)(
object.id),...details,...tagsOf(report,object)]," \xB7 ")}function diffOf({id},fields){return fields.length>0?{diff:(0,import_chunk_MQUPS2NU.memoize)(()=>changeLines(id,fields))}:{}}function entryWithNotes(report,object,detail){
return{head:row(report,object,detail),message:object.notes.join(" "),...diffOf(object,object.fields)}}function creationEntry(report,object){let{id,fields,predecessor,cause}=object;if(predecessor)return{
head:row(report,object,["replaces ",{code:predecessor.name}],summaryOf(id,predecessor.fields)),...diffOf(object,predecessor.fields)};let head=row(report,object,cause==="drift"?["missing from the clust\
er"]:[]);return fields.length>0?{head,diff:(0,import_chunk_MQUPS2NU.memoize)(()=>creationLines(id,fields))}:{head}}function entriesWithOneReason(report,alike){return[...Map.groupBy(alike,(_,index)=>Math.
floor(index/NAMES_IN_ROW)).values()].flatMap(members=>members.slice(0,1).map(first=>{let count=[{strong:(0,import_chunk_KBAWSQTE.plural)(members.length,"object")}],names=(0,import_chunk_KBAWSQTE.listed)(
members.map(({id})=>id));return{head:(0,import_chunk_KBAWSQTE.joined)([count,...names,...tagsOf(report,first)]," \xB7 "),message:first.notes.join(" ")}}))}function removalEntries(report,objects){let successors=new Map(
withAction(report,"create").flatMap(({id,predecessor})=>predecessor?[[(0,import_chunk_4JRP6GRT.keyOf)({...id,name:predecessor.name}),id.name]]:[])),entryOf=object=>{let successor=successors.get((0,import_chunk_4JRP6GRT.keyOf)(
object.id));return entryWithNotes(report,object,successor?["replaced by ",{code:successor}]:[])};return[...Map.groupBy(objects,object=>{let{id,notes,fields}=object;return notes.length>0&&fields.length===
0&&!successors.has((0,import_chunk_4JRP6GRT.keyOf)(id))?JSON.stringify([id.kind,notes,tagsOf(report,object)]):object}).values()].flatMap(alike=>alike.length<MIN_OBJECTS_FOR_ONE_REASON?alike.map(entryOf):
entriesWithOneReason(report,alike))}function updateEntries(report,{isDrift}){let objects=withAction(report,"update").filter(({cause})=>cause==="drift"===isDrift),{repeats,rest}=findRepeats(objects),own=[
...rest].sort(([a],[b])=>Number(b.restarts??!1)-Number(a.restarts??!1)).map(([object,fields])=>({head:row(report,object,summaryOf(object.id,fields)),...diffOf(object,fields)})),repeated=repeats.flatMap(
({members,fields})=>members.slice(0,1).map(first=>({head:[{strong:(0,import_chunk_KBAWSQTE.plural)(members.length,"object")}," \xB7 ",...summaryOf(first.id,fields)],members:members.map(({id})=>id),...diffOf(
first,fields)})));return{own,repeated}}var manifestUpdates=(0,import_chunk_MQUPS2NU.memoize)(report=>updateEntries(report,{isDrift:!1}),{cache:new WeakMap});function isWholeManifest(fields){return fields.
length>3&&fields.every(({op})=>op==="add")}function errorSection(report){let faults=report.faults.map(({message,source})=>({head:location(source),message})),objects=withAction(report,"error").map(object=>({
head:(0,import_chunk_KBAWSQTE.joined)([(0,import_chunk_KBAWSQTE.named)(object.id),location(object.source)]," in "),message:object.error,...diffOf(object,isWholeManifest(object.fields)?[]:object.fields)}));
return{title:"Errors",icon:"\u274C",layout:"signal",causes:!0,entries:[...faults,...objects]}}function deletionSection(report){return{title:titleOf(report,"delete","Deletions"),icon:"\u{1F5D1}\uFE0F",
layout:"signal",entries:removalEntries(report,withAction(report,"delete"))}}function recreationSection(report){return{title:titleOf(report,"recreate","Re-creations"),icon:"\u267B\uFE0F",layout:"signal",
entries:withAction(report,"recreate").map(object=>entryWithNotes(report,object,["deleted, then created"]))}}function updateSection(report){let{own,repeated}=manifestUpdates(report),successors=withAction(
report,"create").filter(({predecessor})=>predecessor);return{title:titleOf(report,"update",report.command==="drift"?"Differences from the manifests":"Manifest changes"),icon:"\u270F\uFE0F",layout:"row\
s",entries:[...own,...successors.map(object=>creationEntry(report,object))],advice:repeated.length>0?[["What three or more objects share is not in these diffs, but under Repeated changes."]]:[]}}function creationSection(report){
let objects=withAction(report,"create").filter(({predecessor})=>!predecessor);return{title:titleOf(report,"create","New objects"),icon:"\u2795",layout:"rows",minor:!0,entries:objects.map(object=>creationEntry(
report,object))}}function hookEntry(report,object){let isUpdate=object.fields.some(({op})=>op!=="add"),fields=object.predecessor?.fields??(isUpdate?object.fields:void 0);return fields?{head:row(report,
object,summaryOf(object.id,fields)),...diffOf(object,fields)}:creationEntry(report,object)}function hookSection(report){return{title:titleOf(report,"hook","Hooks"),icon:"\u{1FA9D}",layout:"rows",minor:!0,
entries:withAction(report,"hook").map(object=>hookEntry(report,object))}}function removedSetAdvice({subject:{name,destroy},namespace}){return destroy!=="removed"?[]:[["To delete what is kept and end t\
he set, run `destroy` with ",{code:`name: ${name}`},", ",{code:`namespace: ${namespace}`}," and any `allow-delete` that is named above. This run's own `prune` and `allow-delete` do not count for a set\
 that is removed or disabled."]]}function keptSection(report){let entries=report.subject.destroy&&!isRemnant(report)?[]:removalEntries(report,keptObjects(report)),advice=removedSetAdvice(report);return{
title:"No longer rendered, but kept",icon:"\u{1F4CC}",layout:"rows",entries,advice}}function survivorSection(report){return{title:"Kept, and not destroyed",icon:"\u{1F4CC}",layout:"signal",entries:report.
subject.destroy&&!isRemnant(report)?removalEntries(report,keptObjects(report)):[],advice:removedSetAdvice(report)}}function moveSection(report){let objects=movedObjects(report),bySet=Map.groupBy(objects,
({movesTo=""})=>movesTo);return{title:objects.every(({hasMoved})=>hasMoved)?"Handed over":"To hand over",icon:"\u{1F91D}",layout:"rows",entries:[...bySet].flatMap(([set,members])=>groupEntry({head:["T\
o the set ",{code:set}]},members))}}function arrivalSection(report){let bySet=Map.groupBy(arrivingObjects(report),({movesFrom=""})=>movesFrom);return{title:report.outcome?.status==="applied"?"Moved he\
re":"To move here",icon:"\u{1F91D}",layout:"rows",entries:[...bySet].flatMap(([set,members])=>groupEntry({head:["From the set ",{code:set}]},members))}}function repeatSection(report){return{title:titleOf(
report,"update","Repeated changes"),icon:"\u{1F501}",layout:"rows",entries:manifestUpdates(report).repeated}}function driftSection(report){let isDriftCommand=report.command==="drift",{own,repeated}=updateEntries(
report,{isDrift:!0});return{title:titleOf(report,"update",isDriftCommand?"Changed in the cluster":"Drift that applying reverts"),icon:"\u21A9\uFE0F",layout:isDriftCommand?"rows":"folded",entries:[...own,
...repeated]}}var HEALTHY={state:"healthy"},progressing=why=>({state:"progressing",why}),failed=why=>({state:"failed",why}),notChecked=note=>({state:"not-checked",note}),NO_STATUS=progressing("no cont\
roller has seen it yet"),OUT_OF_DATE=progressing("its controller has not seen this change yet");function findCondition(object,type,status="True"){return(0,import_chunk_ZENQ4PS4.listAt)(object,"status",
"conditions").find(found=>(0,import_chunk_ZENQ4PS4.textAt)(found,"type")===type&&(0,import_chunk_ZENQ4PS4.textAt)(found,"status")===status)}function conditionIn(status,type){return(0,import_chunk_ZENQ4PS4.listAt)(
status,"conditions").find(found=>(0,import_chunk_ZENQ4PS4.textAt)(found,"type")===type)}function describeState(state,otherwise=""){return[(0,import_chunk_ZENQ4PS4.textAt)(state,"reason"),(0,import_chunk_ZENQ4PS4.textAt)(
state,"message")].filter(Boolean).join(": ")||otherwise}function healthByCondition(object,type){if(findCondition(object,type))return HEALTHY;let unmet=findCondition(object,type,"False")??findCondition(
object,type,"Unknown");return progressing(describeState(unmet,`not ${type}`))}function isBehind(object,status){let observed=(0,import_chunk_ZENQ4PS4.dig)(status,"observedGeneration");return typeof observed==
"number"&&observed<(object.metadata.generation??0)}var STARTING=["ContainerCreating","PodInitializing"],TEMPORARY_PULL_ERROR=/time(?:d )?out|deadline|too ?many ?requests|\b(?:429|50\d)\b|QPS|connection|no such host|EOF|canceled/i;
function causeOf(reason,message){return reason==="InvalidImageName"||reason==="ErrImageNeverPull"?"invalid":reason==="CreateContainerConfigError"||(reason==="ErrImagePull"||reason==="ImagePullBackOff")&&
!TEMPORARY_PULL_ERROR.test(message)?"missing":"other"}function containerProblem({name:container,ready:ready2,state,lastState}){if(ready2)return[];let{reason="",message=""}=state?.waiting??{},cause=causeOf(
reason,message),exit=state?.terminated??lastState?.terminated;if(exit?.exitCode&&cause==="other"){let ending=`exit code ${exit.exitCode} (${exit.reason??"no reason given"})`,text=`container ${container}\
: ${reason&&`${reason}, `}${ending}`;return[{container,cause:"crash",text,hasRestarted:!state?.terminated}]}return!reason||STARTING.includes(reason)?[]:[{container,cause,text:`container ${container}: ${describeState(
state?.waiting)}`}]}function runningInitContainer({spec,status}){let sidecars=spec?.initContainers?.filter(({restartPolicy})=>restartPolicy==="Always")??[];return(status?.initContainerStatuses??[]).filter(
({name,state})=>state?.running&&!sidecars.some(sidecar=>sidecar.name===name)).map(({name})=>({container:name,cause:"other",text:`init container ${name} has not finished`}))}function problemsOf(object){
let unscheduled=findCondition(object,"PodScheduled","False");if(unscheduled)return[{cause:"other",text:describeState(unscheduled,"it cannot be scheduled")}];let pod=object,{initContainerStatuses=[],containerStatuses=[]}=pod.
status??{},problems=[...initContainerStatuses,...containerStatuses].flatMap(containerProblem);return problems.length>0?problems:runningInitContainer(pod)}function contains(whole,part){return(0,import_chunk_ZENQ4PS4.isList)(
part)?(0,import_chunk_ZENQ4PS4.isList)(whole)&&part.every(wanted=>whole.some(found=>contains(found,wanted))):(0,import_chunk_ZENQ4PS4.isMap)(part)?Object.entries(part).every(([key,value])=>contains((0,import_chunk_ZENQ4PS4.get)(
whole,key),value)):part===null||(0,import_chunk_ZENQ4PS4.equal)(whole,part)}function isOfTemplate(pod,workload){let template=(0,import_chunk_ZENQ4PS4.dig)(workload,"spec","template");return contains({
metadata:pod.metadata,spec:pod.spec},template)}function tooFew(count,wanted,state,noun="pod"){if(!((count??0)>=wanted))return progressing(`${count??0} of ${wanted} ${wanted===1?`${noun} is`:`${noun}s \
are`} ${state}`)}function tooMany(count,wanted){let surplus=(count??0)-wanted;if(!(surplus<=0))return progressing(surplus===1?"1 old pod has yet to go":`${surplus} old pods have yet to go`)}function rolloutHealth(object){
let{spec,status}=object;if(status?.observedGeneration===void 0)return NO_STATUS;let wanted=spec?.replicas??1,{replicas=0,updatedReplicas=0,availableReplicas=0}=status,oldReplicas=Math.max(0,replicas-updatedReplicas),
newAvailable=Math.max(0,availableReplicas-oldReplicas);return tooFew(updatedReplicas,wanted,"updated")??tooFew(newAvailable,wanted,"available",oldReplicas>0?"new pod":"pod")??tooMany(replicas,wanted)??
HEALTHY}function deploymentHealth(object){let{spec,status}=object;if(spec?.paused)return notChecked("It is paused, so a change of its Pods is not rolled out until it is resumed.");let stuck=status?.conditions?.
find(({type})=>type==="Progressing");if(stuck?.status==="False"&&stuck.reason==="ProgressDeadlineExceeded")return failed(describeState(stuck));let health=rolloutHealth(object),refused=findCondition(object,
"ReplicaFailure");return refused&&health.state==="progressing"?progressing(describeState(refused,health.why)):health}function statefulSetHealth(object){let{spec,status}=object;if(status?.observedGeneration===
void 0)return NO_STATUS;let wanted=spec?.replicas??1,strategy=spec?.updateStrategy,toUpdate=strategy?.type==="OnDelete"?0:wanted-(strategy?.rollingUpdate?.partition??0);return tooFew(status.readyReplicas,
wanted,"ready")??tooFew(status.availableReplicas,wanted,"available")??tooMany(status.replicas,wanted)??tooFew(status.updatedReplicas,toUpdate,"updated")??HEALTHY}function daemonSetHealth(object){let{spec,
status}=object;if(status?.observedGeneration===void 0)return NO_STATUS;let wanted=status.desiredNumberScheduled??0,toUpdate=spec?.updateStrategy?.type==="OnDelete"?0:wanted;return tooFew(status.updatedNumberScheduled,
toUpdate,"updated")??tooFew(status.numberAvailable,wanted,"available")??HEALTHY}function replicaSetHealth(object){let{spec,status}=object;if(status?.observedGeneration===void 0)return NO_STATUS;let wanted=spec?.
replicas??1;return tooFew(status.availableReplicas,wanted,"available")??tooMany(status.replicas,wanted)??HEALTHY}function jobHealth(object){let failure=findCondition(object,"Failed")??findCondition(object,
"FailureTarget");return failure?failed(describeState(failure,"the Job failed")):findCondition(object,"Complete")?HEALTHY:object.spec?.suspend?notChecked("It is suspended."):progressing("the Job has no\
t completed")}function podHealth(object){let{spec,status}=object,why=problemsOf(object).map(({text})=>text).join("; ");return status?.phase==="Failed"?failed(why||describeState(status,"the Pod failed")):
status?.phase==="Succeeded"||findCondition(object,"Ready")?HEALTHY:why.includes("CrashLoopBackOff")&&spec?.restartPolicy!=="OnFailure"?failed(why):progressing(why||"the Pod is not ready")}function serviceHealth(object){
let{spec,status}=object;return spec?.type==="LoadBalancer"&&!status?.loadBalancer?.ingress?progressing("the load balancer has no address"):HEALTHY}function claimHealth(object){let phase=object.status?.
phase;return phase==="Lost"?failed("its volume is lost"):phase==="Bound"?HEALTHY:progressing("the claim is not bound")}function apiServiceHealth(object){return healthByCondition(object,"Available")}function crdHealth(object){
let refused=findCondition(object,"NamesAccepted","False");return refused?failed(describeState(refused)):healthByCondition(object,"Established")}function currentCondition(object,type,value,status=object.
status){let found=conditionIn(status,type);return(0,import_chunk_ZENQ4PS4.textAt)(found,"status")===value&&!isBehind(object,found)?found:void 0}function healthByCurrentCondition(object,type,status=object.
status){let found=conditionIn(status,type);return found?isBehind(object,found)?OUT_OF_DATE:(0,import_chunk_ZENQ4PS4.textAt)(found,"status")==="True"?HEALTHY:progressing(describeState(found,`not ${type}`)):
(0,import_chunk_ZENQ4PS4.listAt)(status,"conditions").length===0?NO_STATUS:progressing(`not ${type}`)}var healthByReady=object=>healthByCurrentCondition(object,"Ready");function describePhase(status,messageField){
return[(0,import_chunk_ZENQ4PS4.textAt)(status,"phase"),(0,import_chunk_ZENQ4PS4.textAt)(status,messageField)].filter(Boolean).join(": ")}function hasSeenChange(rollout2){if((0,import_chunk_ZENQ4PS4.textAt)(
rollout2,"status","observedGeneration")!==String(rollout2.metadata.generation))return!1;let workload=(0,import_chunk_ZENQ4PS4.textAt)(rollout2,"metadata","annotations","rollout.argoproj.io/workload-ge\
neration");return!workload||!(0,import_chunk_ZENQ4PS4.dig)(rollout2,"spec","workloadRef")?!0:(0,import_chunk_ZENQ4PS4.textAt)(rollout2,"status","workloadObservedGeneration")===workload}function endsByItself(rollout2,pause){
let strategy=(0,import_chunk_ZENQ4PS4.dig)(rollout2,"spec","strategy"),reason=(0,import_chunk_ZENQ4PS4.textAt)(pause,"reason");if(reason==="BlueGreenPause")return(0,import_chunk_ZENQ4PS4.dig)(strategy,
"blueGreen","autoPromotionEnabled")!==!1;let index=(0,import_chunk_ZENQ4PS4.dig)(rollout2,"status","currentStepIndex"),step=typeof index=="number"?(0,import_chunk_ZENQ4PS4.listAt)(strategy,"canary","s\
teps")[index]:void 0;return reason==="CanaryPauseStep"&&(0,import_chunk_ZENQ4PS4.dig)(step,"pause","duration")!==void 0}function paused(rollout2){if((0,import_chunk_ZENQ4PS4.dig)(rollout2,"spec","paus\
ed"))return notChecked("It is paused, and rolls out nothing until it is resumed.");let pauses=(0,import_chunk_ZENQ4PS4.listAt)(rollout2,"status","pauseConditions");if(pauses.length===0)return progressing(
"it is resuming");let manual=pauses.find(pause=>!endsByItself(rollout2,pause));if(manual===void 0)return progressing("it is in a timed pause");let cause=(0,import_chunk_ZENQ4PS4.textAt)(manual,"reason")?.
startsWith("Inconclusive")?" after an inconclusive analysis":"";return notChecked(`It is paused${cause}, and the new version is not fully live until someone promotes it.`)}function rollout(object){let phase=(0,import_chunk_ZENQ4PS4.textAt)(
object,"status","phase");if(!phase)return NO_STATUS;if(!hasSeenChange(object))return OUT_OF_DATE;if(phase==="Healthy")return HEALTHY;if(phase==="Paused")return paused(object);let why=describePhase(object.
status,"message"),lacksReference=why.includes("InvalidSpec")&&why.includes("not found");return phase==="Degraded"&&!lacksReference?failed(why):progressing(why)}function analysis(object){let phase=(0,import_chunk_ZENQ4PS4.textAt)(
object,"status","phase");if(!phase)return NO_STATUS;if(phase==="Successful")return HEALTHY;let why=describePhase(object.status,"message");return["Failed","Error","Inconclusive"].includes(phase)?failed(
why):progressing(why)}function experiment(object){let required=(0,import_chunk_ZENQ4PS4.listAt)(object,"spec","analyses").some(each=>(0,import_chunk_ZENQ4PS4.dig)(each,"requiredForCompletion"));return!(0,import_chunk_ZENQ4PS4.dig)(
object,"spec","duration")&&!(0,import_chunk_ZENQ4PS4.dig)(object,"spec","terminate")&&!required&&(0,import_chunk_ZENQ4PS4.textAt)(object,"status","phase")==="Running"?notChecked("It has no duration, a\
nd runs until someone ends it."):analysis(object)}function analysisRun(object){return(0,import_chunk_ZENQ4PS4.listAt)(object,"spec","metrics").some(metric=>(0,import_chunk_ZENQ4PS4.dig)(metric,"interv\
al")&&!(0,import_chunk_ZENQ4PS4.dig)(metric,"count"))&&!(0,import_chunk_ZENQ4PS4.dig)(object,"spec","terminate")&&(0,import_chunk_ZENQ4PS4.textAt)(object,"status","phase")==="Running"?notChecked("It h\
as a metric with no count, and runs until someone ends it."):analysis(object)}var ARGO_ROLLOUTS={"Rollout.argoproj.io":rollout,"AnalysisRun.argoproj.io":analysisRun,"Experiment.argoproj.io":experiment};
function certificate(object){let ready2=healthByReady(object);if(ready2.state==="healthy")return ready2;let ended=currentCondition(object,"Issuing","False");return ended&&(0,import_chunk_ZENQ4PS4.textAt)(
ended,"reason")!=="Issued"?failed(describeState(ended,"the issuance failed")):ready2}function certificateRequest(object){let refused=currentCondition(object,"Denied","True")??currentCondition(object,"\
InvalidRequest","True");if(refused)return failed(describeState(refused,"the request was refused"));let unready=currentCondition(object,"Ready","False");return["Failed","Denied"].includes((0,import_chunk_ZENQ4PS4.textAt)(
unready,"reason")??"")?failed(describeState(unready)):healthByReady(object)}var CERT_MANAGER={"Certificate.cert-manager.io":certificate,"CertificateRequest.cert-manager.io":certificateRequest,"Issuer.\
cert-manager.io":healthByReady,"ClusterIssuer.cert-manager.io":healthByReady},HIBERNATION="cnpg.io/hibernation",FINAL_PHASES=["Cluster is unrecoverable and needs manual intervention","Cluster cannot e\
xecute instance online upgrade due to missing architecture binary","Invalid cluster definition"],annotation=(object,name)=>(0,import_chunk_ZENQ4PS4.textAt)(object,"metadata","annotations",name);function hibernating(object){
let health=healthByCurrentCondition(object,HIBERNATION);return health.state==="healthy"?notChecked("It is hibernated, and runs no instance."):health}function running(object){if(conditionIn(object.status,
HIBERNATION))return progressing("it is waking from hibernation");let image=(0,import_chunk_ZENQ4PS4.textAt)(object,"spec","imageName");if(image&&((0,import_chunk_ZENQ4PS4.textAt)(object,"status","imag\
e")??image)!==image)return OUT_OF_DATE;let wanted=(0,import_chunk_ZENQ4PS4.dig)(object,"spec","instances")??1,ready2=(0,import_chunk_ZENQ4PS4.dig)(object,"status","readyInstances")??0;return ready2===
wanted?HEALTHY:progressing(`ready instances: ${JSON.stringify(ready2)}, wanted: ${JSON.stringify(wanted)}`)}function cluster(object){let phase=(0,import_chunk_ZENQ4PS4.textAt)(object,"status","phase");
if(!phase)return NO_STATUS;let why=describePhase(object.status,"phaseReason");return FINAL_PHASES.includes(phase)?failed(why):annotation(object,HIBERNATION)==="on"?hibernating(object):annotation(object,
"cnpg.io/fencedInstances")?.includes('"')?notChecked("It has fenced instances, which stay down until someone lifts the fence."):phase==="Waiting for user action"?notChecked("Its update waits for a swi\
tchover by hand."):phase==="Cluster in healthy state"?running(object):progressing(why)}function pooler(object){if(!object.status)return NO_STATUS;let error=(0,import_chunk_ZENQ4PS4.textAt)(object,"sta\
tus","error");if(error)return failed(error);let phase=(0,import_chunk_ZENQ4PS4.textAt)(object,"status","phase");return phase==="inactive"||phase==="failed"?progressing(describePhase(object.status,"pha\
seReason")):notChecked(phase==="paused"?"It is paused, and holds new connections.":"Its status does not say whether its Pods are ready.")}function backup(object){let phase=(0,import_chunk_ZENQ4PS4.textAt)(
object,"status","phase");if(!phase)return NO_STATUS;if(phase==="completed")return HEALTHY;let why=describePhase(object.status,"error");return phase==="failed"||phase==="invalid backup definition"?failed(
why):progressing(why)}function applied(object){if((0,import_chunk_ZENQ4PS4.dig)(object,"status","applied")===!0)return HEALTHY;let message=(0,import_chunk_ZENQ4PS4.textAt)(object,"status","message");return message===
"waiting for the cluster to become primary"?notChecked("Its cluster is a replica, so it is applied only after a promotion."):message?progressing(message):NO_STATUS}var CLOUDNATIVE_PG={"Cluster.postgre\
sql.cnpg.io":cluster,"Pooler.postgresql.cnpg.io":pooler,"Backup.postgresql.cnpg.io":backup,"Database.postgresql.cnpg.io":applied,"DatabaseRole.postgresql.cnpg.io":applied,"Publication.postgresql.cnpg.\
io":applied,"Subscription.postgresql.cnpg.io":applied},NOTES=new Map([["SecretMissing","Its target Secret does not exist, and its creation policy does not create one."],["SecretDeleted","The provider \
has no data for it, so its target Secret was deleted."],["ValidationUnknown","Its provider could not tell whether the store works."]]);function ready(object){let health=healthByReady(object),note=NOTES.
get((0,import_chunk_ZENQ4PS4.textAt)(conditionIn(object.status,"Ready"),"reason"));return health.state==="healthy"&&note?notChecked(note):health}function hasSyncedChange(object){return(0,import_chunk_ZENQ4PS4.textAt)(
object,"status","syncedResourceVersion")?.startsWith(`${object.metadata.generation}-`)??!1}function syncsOnce(object){let policy=(0,import_chunk_ZENQ4PS4.textAt)(object,"spec","refreshPolicy"),interval=(0,import_chunk_ZENQ4PS4.textAt)(
object,"spec","refreshInterval")??"1h";return policy==="CreatedOnce"||policy!=="OnChange"&&!/[1-9]/.test(interval)}function externalSecret(object){let health=ready(object);return health.state==="progr\
essing"||hasSyncedChange(object)?health:syncsOnce(object)?notChecked("It syncs only once, so this change does not reach its Secret."):OUT_OF_DATE}function pushSecret(object){let health=healthByReady(object);
return health.state!=="healthy"?health:hasSyncedChange(object)?HEALTHY:OUT_OF_DATE}function clusterExternalSecret(object){let[failure]=(0,import_chunk_ZENQ4PS4.listAt)(object,"status","failedNamespace\
s"),namespace=(0,import_chunk_ZENQ4PS4.textAt)(failure,"namespace");return namespace?progressing(`in the namespace ${namespace}: ${(0,import_chunk_ZENQ4PS4.textAt)(failure,"reason")??"it failed"}`):healthByReady(
object)}var EXTERNAL_SECRETS={"ExternalSecret.external-secrets.io":externalSecret,"ClusterExternalSecret.external-secrets.io":clusterExternalSecret,"SecretStore.external-secrets.io":ready,"ClusterSecr\
etStore.external-secrets.io":ready,"PushSecret.external-secrets.io":pushSecret},GROUP="gateway.networking.k8s.io",FINAL_REASONS=["Unsupported","UnsupportedAddress","UnsupportedProtocol","UnsupportedVa\
lue","IncompatibleFilters"];function worstOf(healths){return healths.find(({state})=>state==="failed")??healths.find(({state})=>state==="progressing")??HEALTHY}function prefixed(part,health){return"wh\
y"in health?{state:health.state,why:`${part}: ${health.why}`}:health}function refusalIn(object,status){let unresolved=currentCondition(object,"ResolvedRefs","False",status);if(unresolved)return progressing(
describeState(unresolved,"a reference is not resolved"));let refused=currentCondition(object,"Accepted","False",status)??currentCondition(object,"PartiallyInvalid","True",status)??currentCondition(object,
"Conflicted","True",status);if(!refused)return;let why=describeState(refused,"not Accepted");return FINAL_REASONS.includes((0,import_chunk_ZENQ4PS4.textAt)(refused,"reason")??"")?failed(why):progressing(
why)}function accepted(object,status){return refusalIn(object,status)??healthByCurrentCondition(object,"Accepted",status)}function listener(object,status){let written=["Accepted","Programmed"].filter(
type=>conditionIn(status,type)),health=refusalIn(object,status)??worstOf(written.map(type=>healthByCurrentCondition(object,type,status)));return prefixed(`listener ${(0,import_chunk_ZENQ4PS4.textAt)(status,
"name")??""}`,health)}function gateway(object){return worstOf([accepted(object,object.status),...(0,import_chunk_ZENQ4PS4.listAt)(object,"status","listeners").map(status=>listener(object,status)),healthByCurrentCondition(
object,"Programmed")])}function parentKey(route2,reference){let group=(0,import_chunk_ZENQ4PS4.textAt)(reference,"group")??GROUP,kind=(0,import_chunk_ZENQ4PS4.textAt)(reference,"kind")??"Gateway",namespace=(0,import_chunk_ZENQ4PS4.textAt)(
reference,"namespace")??route2.metadata.namespace;return`${group}/${kind}/${namespace}/${(0,import_chunk_ZENQ4PS4.textAt)(reference,"name")}`}function isEntryFor(route2,reference,entry){let named2=(0,import_chunk_ZENQ4PS4.dig)(
entry,"parentRef"),agrees=field=>[void 0,(0,import_chunk_ZENQ4PS4.dig)(reference,field)].includes((0,import_chunk_ZENQ4PS4.dig)(named2,field));return parentKey(route2,named2)===parentKey(route2,reference)&&
agrees("sectionName")&&agrees("port")}function parent(route2,reference){let entries=(0,import_chunk_ZENQ4PS4.listAt)(route2,"status","parents").filter(entry=>isEntryFor(route2,reference,entry)).filter(
entry=>(0,import_chunk_ZENQ4PS4.listAt)(entry,"conditions").some(condition=>!isBehind(route2,condition))),health=entries.length>0?worstOf(entries.map(entry=>accepted(route2,entry))):progressing("no co\
ntroller has reported on this version of the route yet; check that this parent exists and that its controller is running");return prefixed(`${(0,import_chunk_ZENQ4PS4.textAt)(reference,"kind")??"Gatew\
ay"} ${(0,import_chunk_ZENQ4PS4.textAt)(reference,"name")??""}`,health)}function route(object){let references=(0,import_chunk_ZENQ4PS4.listAt)(object,"spec","parentRefs");return references.length===0?
notChecked("It names no parent that could accept it."):worstOf(references.map(reference=>parent(object,reference)))}var GATEWAY_API={[`GatewayClass.${GROUP}`]:object=>accepted(object,object.status),[`\
Gateway.${GROUP}`]:gateway,[`ListenerSet.${GROUP}`]:gateway,[`HTTPRoute.${GROUP}`]:route,[`GRPCRoute.${GROUP}`]:route,[`TLSRoute.${GROUP}`]:route,[`TCPRoute.${GROUP}`]:route,[`UDPRoute.${GROUP}`]:route};
function isPaused(object){let annotation2=name=>(0,import_chunk_ZENQ4PS4.textAt)(object,"metadata","annotations",`autoscaling.keda.sh/${name}`);return annotation2("paused-replicas")!==void 0?!0:["paus\
ed","paused-scale-in","paused-scale-out"].some(name=>!/^(false|f|0)$/i.test(annotation2(name)??"0"))}function scaler(object){let health=healthByReady(object);return health.state==="healthy"&&isPaused(
object)?notChecked("Its autoscaling is paused."):health}var KEDA={"ScaledObject.keda.sh":scaler,"ScaledJob.keda.sh":scaler};function sealedSecret(object){if(!conditionIn(object.status,"Synced"))return progressing(
'no controller has seen it yet. If yours runs with --update-status=false, annotate it with fieldwise/wait: "false"');let unsynced=currentCondition(object,"Synced","False");if(!unsynced)return healthByCurrentCondition(
object,"Synced");let why=describeState(unsynced,"it could not be unsealed");return why.includes("the object has been modified")?progressing(why):failed(why)}var SEALED_SECRETS={"SealedSecret.bitnami.c\
om":sealedSecret},HEALTH_RULES={"Deployment.apps":deploymentHealth,"StatefulSet.apps":statefulSetHealth,"DaemonSet.apps":daemonSetHealth,"ReplicaSet.apps":replicaSetHealth,ReplicationController:replicaSetHealth,
"Job.batch":jobHealth,Pod:podHealth,Service:serviceHealth,PersistentVolumeClaim:claimHealth,"APIService.apiregistration.k8s.io":apiServiceHealth,[import_chunk_4JRP6GRT.CRD]:crdHealth,...ARGO_ROLLOUTS,
...CERT_MANAGER,...CLOUDNATIVE_PG,...EXTERNAL_SECRETS,...GATEWAY_API,...KEDA,...SEALED_SECRETS};function genericHealth(object){let stalled=findCondition(object,"Stalled");if(stalled)return failed(describeState(
stalled,"it has stalled"));let reconciling=findCondition(object,"Reconciling");if(reconciling)return progressing(describeState(reconciling,"it is reconciling"));for(let type of["Ready","Available"]){let found=conditionIn(
object.status,type);if(found)return isBehind(object,found)?progressing(`${type} is out of date`):healthByCondition(object,type)}return{state:"not-checked"}}function hasHealthRule(id){return Object.hasOwn(
HEALTH_RULES,(0,import_chunk_4JRP6GRT.typeOf)(id))}function healthOf(object){if(object.metadata.deletionTimestamp)return progressing("it is being deleted");if(isBehind(object,object.status)){let message=(0,import_chunk_ZENQ4PS4.textAt)(
object,"status","message");return progressing(`its controller has not seen this change yet${message?`, and last said: ${message}`:""}`)}return(HEALTH_RULES[(0,import_chunk_4JRP6GRT.typeOf)((0,import_chunk_4JRP6GRT.identityOf)(
object))]??genericHealth)(object)}function workflowHealth(object){let phase=(0,import_chunk_ZENQ4PS4.textAt)(object,"status","phase");return phase==="Failed"||phase==="Error"?failed(describeState(object.
status,"the Workflow failed")):phase==="Succeeded"?HEALTHY:progressing("the Workflow has not finished")}function hookHealthOf(object,tool="helm"){switch((0,import_chunk_4JRP6GRT.typeOf)((0,import_chunk_4JRP6GRT.identityOf)(
object))){case"Workflow.argoproj.io":return workflowHealth(object);case"Job.batch":{let health=jobHealth(object);return health.state==="not-checked"?progressing("the Job is suspended"):health}case"Pod":{
let health=podHealth(object);return health.state==="healthy"&&object.status?.phase!=="Succeeded"?progressing("the Pod has not finished"):health}default:return tool==="argo"?healthOf(object):HEALTHY}}var TIERS=[
["Secret","ConfigMap","Service","PodDisruptionBudget.policy","ServiceAccount","ResourceQuota","LimitRange","PersistentVolume","NetworkPolicy.networking.k8s.io","Role.rbac.authorization.k8s.io","Cluste\
rRole.rbac.authorization.k8s.io","PriorityClass.scheduling.k8s.io","StorageClass.storage.k8s.io","RuntimeClass.node.k8s.io","IngressClass.networking.k8s.io"],["PersistentVolumeClaim","RoleBinding.rbac\
.authorization.k8s.io","ClusterRoleBinding.rbac.authorization.k8s.io"],["Deployment.apps","StatefulSet.apps","DaemonSet.apps","ReplicaSet.apps","Pod","ReplicationController","Job.batch","CronJob.batch"]],
WORKLOADS=TIERS.length-1,TIER_OF=new Map(TIERS.flatMap((types,tier)=>types.map(type=>[type,tier]))),BUILT_IN_GROUPS=/^(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io$/,
ADMISSION="admissionregistration.k8s.io";function isCustomGroup(group){return group.includes(".")&&!BUILT_IN_GROUPS.test(group)}function isFoundation(id){return(0,import_chunk_4JRP6GRT.typeOf)(id)==="\
Namespace"||(0,import_chunk_4JRP6GRT.typeOf)(id)===import_chunk_4JRP6GRT.CRD}function tierOf(id,body){return isFoundation(id)?-1:body?.type==="kubernetes.io/service-account-token"?1:id.group===ADMISSION?
TIERS.length+1:TIER_OF.get((0,import_chunk_4JRP6GRT.typeOf)(id))??TIERS.length}function stagesOf(items,rank){return[...Map.groupBy(items,rank)].sort(([a],[b])=>a-b).map(([,stage])=>stage)}var STATE_LABELS=[
{state:"applied",label:"Applied"},{state:"rolled-back",label:"Rolled back"},{state:"skipped",label:"Not reached"}],WRITES=["create","update","recreate"];function inState({outcome},state){return outcome?.
objects.filter(object=>object.state===state)??[]}function problemEntries(report,state){return inState(report,state).map(({id,message})=>({head:(0,import_chunk_KBAWSQTE.named)(id),message}))}function reasonSection({
outcome}){return{title:"",icon:"",layout:"signal",entries:messageEntries(outcome?.reasons)}}function notUndoneSection(report){return{title:"Could not be undone",icon:"\u{1F6A8}",layout:"signal",entries:problemEntries(
report,"not-undone")}}function failedSection(report){return{title:"Failed",icon:"\u274C",layout:"signal",causes:!0,entries:problemEntries(report,"failed")}}function unhealthySection(report){return{title:"\
Unhealthy",icon:"\u{1FA7A}",layout:"signal",causes:!0,entries:problemEntries(report,"unhealthy")}}function unreviewedSection({outcome}){return{title:"Not in the reviewed plan",icon:"\u{1F440}",layout:"\
signal",entries:messageEntries(outcome?.unreviewed)}}function withUnknownHealth({objects,outcome}){if(!outcome)return[];let written=new Set(objects.filter(({action})=>WRITES.includes(action)).map(({id})=>(0,import_chunk_4JRP6GRT.keyOf)(
id)));return outcome.objects.filter(({id,health})=>!hasHealthRule(id)&&!isCustomGroup(id.group)?!1:health?health==="not-checked":outcome.status==="applied"&&written.has((0,import_chunk_4JRP6GRT.keyOf)(
id)))}function stateSection(report){let isPartial=hasBegun(report)&&report.outcome?.status!=="applied",states=STATE_LABELS.flatMap(({state,label})=>{let{explained:explained2=[],plain=[]}=Object.groupBy(
inState(report,state),({message})=>message?"explained":"plain");return[...groupEntry({head:[{strong:label}]},isPartial?plain:[]),...explained2.map(({id,message})=>({head:[{strong:label}," ",...(0,import_chunk_KBAWSQTE.named)(
id)],message}))]});return{title:"Where things stand",icon:"\u{1F4CD}",layout:isPartial?"signal":"folded",entries:[...states,...groupEntry({head:[{strong:"Health not checked"}]},withUnknownHealth(report))]}}
var SUSPENSION_ADVICE="A merge, like any automatic apply, is refused until the command `resume` has run. A dispatch and the command line still apply.";function suspensionSection({suspension}){return{title:"\
Suspended",icon:"\u23F8\uFE0F",layout:"signal",entries:messageEntries(suspension&&[`The set is ${(0,import_chunk_Y5MX2EPP.describeSuspension)(suspension)}`]),advice:[[SUSPENSION_ADVICE]]}}function objectsWith({
status},health){return status?.objects.filter(object=>object.health===health)??[]}function explained(objects){return objects.map(({id,message})=>({head:(0,import_chunk_KBAWSQTE.named)(id),message}))}function badHealthSection(report){
return{title:"Unhealthy",icon:"\u{1FA7A}",layout:"signal",causes:!0,entries:explained(objectsWith(report,"unhealthy"))}}function unknownHealthSection(report){return{title:"Could not tell",icon:"\u2753",
layout:"signal",causes:!0,entries:explained(objectsWith(report,"unknown"))}}function goodHealthSection(report){let unchecked=objectsWith(report,"not-checked"),plain=unchecked.filter(({message})=>!message);
return{title:"Objects",icon:"\u{1F4E6}",layout:"rows",entries:[...groupEntry({head:[{strong:"Healthy"}]},objectsWith(report,"healthy")),...groupEntry({head:[{strong:"Present, with no health to check"}]},
plain),...explained(unchecked.filter(({message})=>message))]}}function urlEntries({urls=[],hiddenUrls=0}){let hidden=`${(0,import_chunk_KBAWSQTE.plural)(hiddenUrls,"URL holds","URLs hold")} a masked v\
alue, and cannot be shown. Give hosts by \`vars\`: a value from \`set\`, \`secrets\` or a Secret is masked.`;return[...urls.map(code=>({head:[{code,isLink:!0}]})),...messageEntries(hiddenUrls>0?[hidden]:
[])]}function urlSection(report){let{status,linksUrls,outcome}=report,isServed=linksUrls&&(outcome?.status==="applied"||outcome?.status==="failed"),entries=status||isServed?urlEntries(report):[];return{
title:"URLs",icon:"\u{1F310}",layout:status?"rows":"signal",entries}}function commitText({commit,dirty}){return commit?[{code:commit.slice(0,7)},dirty?" (dirty)":""]:[]}function applyEntry(apply){let{
time,actor,run,result,changes,images,moreImages,destroy}=apply,words=result.replace("-"," "),imageTexts=[...images.map(code=>[{code}]),moreImages?[`${moreImages} more`]:[]];return{head:[{code:time}],cells:[
commitText(apply),(0,import_chunk_KBAWSQTE.joined)([actor?[{code:actor}]:[],run===void 0?["(command line)"]:[]]," "),[destroy?`destroy: ${words}`:words],[changes>0?(0,import_chunk_KBAWSQTE.plural)(changes,
"change"):"no changes"],(0,import_chunk_KBAWSQTE.joined)(imageTexts,", ")]}}function historySection({status}){return{title:"Last applies",icon:"\u{1F558}",layout:"table",columns:["Time","Commit","Acto\
r","Result","Changes","Images"],entries:(status?.applies??[]).map(applyEntry)}}var UNKNOWN={label:"unknown writer",manager:/^/,advice:"if it writes the field again, the two will take turns. To leave t\
he field to it, add it to `ignore-fields`."},AUTOSCALER={label:"autoscaler",manager:/autoscal|^hpa|^keda|^vpa/i,advice:"while it exists, it will set the field again. Remove the field from the manifest\
, or add it to `ignore-fields`."},HAND_EDIT={label:"hand edit",manager:/^(?:kubectl|oc$|k9s|mozilla|(?:open|free)?lens|headlamp|dashboard|node-fetch|curl)/i,advice:"applying undoes it. To keep it, cop\
y the live value into the manifest."},OWNERS=[{label:"another set",manager:/^fieldwise\//,advice:"its next apply takes the field back. Keep the field in one set only."},{label:"deploy tool",manager:/^(?:helm|argocd|kustomize-controller|flux|terraform|pulumi|pipe(?:cd|d)|kapp|kubectl(?:-client-side-apply|-create)?$)/i,
advice:"its next run takes the field back. Stop deploying the object with it, and name it in `adopt-from`."},HAND_EDIT,AUTOSCALER,{label:"controller",manager:/controller|operator|manager|injector|webhook|reloader|kyverno|istio|pilot/i,
advice:"it will take the field back. Remove the field from the manifest, or add it to `ignore-fields`."}];function classifyOwner({manager,subresource,operation}){return manager===import_chunk_PYUUXM73.ZERO_SCALER||
manager==="kubectl"&&operation==="Update"?HAND_EDIT:subresource==="scale"?HAND_EDIT.manager.test(manager)?HAND_EDIT:AUTOSCALER:OWNERS.find(owner=>owner.manager.test(manager))??UNKNOWN}function fieldOf({
path}){let code=(0,import_chunk_FCRYXT6A.printPath)(path);return{code,short:code.replace(/^(?:\.spec\.jobTemplate)?\.spec\.template\.spec\./,"")}}var REFUSAL=[{strong:"Not forced"},": the apply is ref\
used. To take these fields, set `force-conflicts` to true, or annotate the object with `fieldwise/force-conflicts`."];function takeoverSection({command,objects}){let isDrift=command==="drift",rows=objects.
flatMap(({id,conflicts,forced})=>conflicts.map(conflict=>({id,conflict,owner:classifyOwner(conflict),refused:!forced&&!isDrift}))),owners=[...new Set(rows.map(({owner})=>owner))],refused=rows.filter(row2=>row2.
refused).length;return{title:isDrift?"Who changed what":refused===rows.length?"Conflicts":"Takeovers",icon:"\u26A0\uFE0F",layout:"signal",columns:["Object","Field",isDrift?"Changed by":"Owner","Live",
isDrift?"Manifest":"New"],entries:rows.map(({id,conflict,owner,...row2})=>({head:[...(0,import_chunk_KBAWSQTE.named)(id),...row2.refused&&refused<rows.length?[" ",{strong:"not forced"}]:[]],cells:[[fieldOf(
conflict)],[{code:conflict.manager},` (${owner.label}${isDrift&&conflict.time?`, ${conflict.time.slice(0,10)}`:""})`],...shortValues(conflict.before,conflict.after,48)]})),advice:[...refused>0?[REFUSAL]:
[],...owners.map(({label,advice})=>[{strong:label.replace(/^./,first=>first.toUpperCase())},`: ${advice}`])]}}var SECTIONS=[suspensionSection,reasonSection,errorSection,reviewSection,warningSection,notUndoneSection,
failedSection,unhealthySection,badHealthSection,unknownHealthSection,urlSection,unreviewedSection,stateSection,deletionSection,survivorSection,recreationSection,takeoverSection,noteSection,updateSection,
creationSection,hookSection,moveSection,arrivalSection,keptSection,repeatSection,driftSection,goodHealthSection,historySection],ICONS={failed:"\u274C",unhealthy:"\u274C","could not tell":"\u2753","not\
 deployed":"\u26A0\uFE0F",suspended:"\u23F8\uFE0F",resumed:"\u25B6\uFE0F","not suspended":"\u2705",healthy:"\u2705",removed:"\u2705"},STATES=Object.keys(ICONS);function stateOf(report){let{command,status,
isAbsent}=report;return countErrors(report)>0?"failed":isAbsent||status?.deployed===!1?"not deployed":command==="suspend"?"suspended":command==="resume"?report.notes.includes(import_chunk_Y5MX2EPP.NOT_SUSPENDED)?
"not suspended":"resumed":objectsWith(report,"unhealthy").length>0?"unhealthy":objectsWith(report,"unknown").length>0?"could not tell":(0,import_chunk_Y5MX2EPP.isWholeDestroy)(status?.applies[0])?"rem\
oved":"healthy"}function healthCounts(reports){let count=health=>sumOver(reports,report=>objectsWith(report,health).length),bad=[...phrase(count("unhealthy"),"unhealthy"),...phrase(count("unknown"),"n\
ot readable")],all=sumOver(reports,({status})=>status?.objects.length??0);return[...phrase(all,"object","objects").map(text=>[text]),...bad.map(strong=>[{strong}])]}function deployedFacts(report){let{
status}=report;return status?[status.commit?["commit ",...commitText(status)]:[],status.chart?["chart ",{code:status.chart}]:[],status.locked?[{strong:"an apply holds the lock"}]:[],...healthCounts([report])]:
[]}function closingLine({command},states,hasFailed){return command==="status"?hasFailed?"Failed: not everything was seen healthy.":"Healthy.":hasFailed?`Failed: not everything was ${command==="suspend"?
"suspended":"resumed"}.`:command==="suspend"?"Suspended: automatic applies are refused.":states.includes("resumed")?"Resumed: automatic applies go ahead again. One that was refused must be run again.":
"There was nothing to resume."}function statusVerdictOf(report){let state=stateOf(report);return{icon:ICONS[state],headline:state==="failed"?`${report.command} failed`:state,counts:(0,import_chunk_KBAWSQTE.joined)(
deployedFacts(report)," \xB7 "),status:closingLine(report,[state],report.failed)}}function statusRowsOf(sets){let byState=Map.groupBy(sets,stateOf);return STATES.flatMap(state=>(byState.get(state)??[]).
map(report=>{let isAlsoSuspended=report.suspension&&state!=="suspended",parts=[[state],isAlsoSuspended?[{strong:"suspended"}]:[],...deployedFacts(report)];return{report,icon:ICONS[state],changes:(0,import_chunk_KBAWSQTE.joined)(
parts," \xB7 ")}}))}function statusTableOf(rows){let entries=rows.map(({report,icon,changes})=>({icon,head:[{code:report.subject.name}],cells:[changes]}));return{title:"",icon:"",layout:"table",columns:[
"Set","State"],entries}}function fileStatusVerdictOf(overall,sets){let byState=Map.groupBy(sets,stateOf),states=STATES.filter(state=>byState.has(state)),phrases=states.map((state,index)=>{let count=byState.
get(state)?.length??0;return`${index===0?(0,import_chunk_KBAWSQTE.plural)(count,"set"):count} ${state}`}),[worst="failed"]=overall.failed?[]:states;return{icon:ICONS[worst],headline:overall.failed?`${overall.
command} failed`:phrases.join(", "),counts:(0,import_chunk_KBAWSQTE.joined)(healthCounts(sets)," \xB7 "),status:closingLine(overall,states,overall.failed||sets.some(({failed:failed2})=>failed2))}}function withSuspension(verdict,sets,isFile){
let count=sets.filter(({suspension,command})=>suspension&&command!=="suspend").length;if(count===0)return verdict;let isCalm=verdict.icon==="\u2705"||verdict.icon==="\u{1F4CB}";return{...verdict,icon:isCalm?
ICONS.suspended:verdict.icon,headline:`${isFile?`${(0,import_chunk_KBAWSQTE.plural)(count,"set")} `:""}suspended \xB7 ${verdict.headline}`}}function labelled(label,code){return code?[`${label} `,{code}]:
[]}function chartFact({chart}){if(!chart)return[];let{before,after}=chart;return!before||before===after?labelled("chart",after):[{strong:"Chart"}," ",{code:before}," \u2192 ",{code:after}]}function hasEntries({
entries}){return entries.length>0}function outlineOfSet(report){let{name,cluster:cluster2}=report.subject,verdict=(0,import_chunk_Y5MX2EPP.makesNoPlan)(report.command)?statusVerdictOf(report):verdictOf(
report),facts=[chartFact(report),verdict.counts,labelled("namespace",report.namespace),labelled("cluster",cluster2?.name)];return{subject:[{code:name}],verdict:withSuspension(verdict,[report],!1),facts:(0,import_chunk_KBAWSQTE.joined)(
facts," \xB7 "),sections:SECTIONS.map(sectionOf=>sectionOf(report)).filter(hasEntries),details:[]}}function unchangedLine(count,hasRows){let noun=hasRows?"other set":"set";return count>0?[`${(0,import_chunk_KBAWSQTE.plural)(
count,`${noun} is`,`${noun}s are`)} unchanged.`]:[]}function outlineOfFile(overall,sets){let{name,environment,cluster:cluster2}=overall.subject,{namespace}=overall,hasPlan=!(0,import_chunk_Y5MX2EPP.makesNoPlan)(
overall.command),rows=hasPlan?rowsOf(sets):statusRowsOf(sets),changes=new Map(rows.map(row2=>[row2.report,row2.changes])),quiet=sets.filter(report=>!changes.has(report)),verdict=hasPlan?fileVerdictOf(
overall,sets,[...changes.keys()]):fileStatusVerdictOf(overall,sets),ownSections=SECTIONS.map(sectionOf=>sectionOf(overall)),bySet=[...changes.keys(),...quiet.filter(report=>!isIdle(report))].map(report=>({
set:report.subject.name,changes:changes.get(report)??["unchanged"],sections:SECTIONS.map(sectionOf=>sectionOf(report))})),merged=ownSections.flatMap((own,index)=>{let signals=bySet.flatMap(({set,sections})=>{
let section=sections[index];return section?.layout==="signal"?[{set,section}]:[]});return mergeSections([{section:own},...signals].filter(({section})=>hasEntries(section)))}),details=bySet.map(({sections,
...rest})=>({...rest,sections:sections.filter(section=>section.layout!=="signal"&&hasEntries(section))})),unchanged=quiet.filter(({objects})=>objects.length>0||overall.faults.length===0),table=hasPlan?
{...tableOf(rows),caption:unchangedLine(unchanged.length,rows.length>0)}:statusTableOf(rows),facts=[verdict.counts,labelled("namespace",namespace===import_chunk_PYUUXM73.ANY_NAMESPACE?void 0:namespace),
labelled("cluster",cluster2?.name)];return{subject:[{code:name},...labelled(" in",environment)],verdict:withSuspension(verdict,sets,!0),facts:(0,import_chunk_KBAWSQTE.joined)(facts," \xB7 "),sections:rows.
length+unchanged.length>0?[table,...merged]:merged,details:details.filter(({sections})=>sections.length>0)}}function buildOutline(run){let{overall,sets}=run;return overall?outlineOfFile(overall,overall.
command==="render"?sets.filter(({failed:failed2})=>failed2):sets):outlineOfSet((0,import_chunk_4JRP6GRT.leadOf)(run))}var outlineOf=(0,import_chunk_MQUPS2NU.memoize)(buildOutline,{cache:new WeakMap}),
ROW=1,MEMBERS=2,DIFF=3,FIRST_ROWS=20,SMALL_DIFF=1e3;function sizeOf(text){return Buffer.byteLength(text)}function inTurns(lists){return lists.flatMap(list=>list.map((item,rank)=>({item,rank}))).sort((a,b)=>a.
rank-b.rank).map(({item})=>item)}function queuesOf(section){let slots=section.entries.map(entry=>({entry,section}));return[...Map.groupBy(slots,({entry})=>entry.sets?.[0]).values()]}function queueOf(fold2){
return inTurns(fold2.sections.map(section=>section.entries.map(entry=>({entry,section}))))}function fitEntries(sections,folds,room,write){let chosen=new Map,left=room,tryLevel=({entry,section},level,reserve=0)=>{
let text=write(entry,section,level),cost=sizeOf(text)-sizeOf(chosen.get(entry)?.text??"");return cost>left-reserve?!1:(left-=cost,chosen.set(entry,{level,text}),!0)},addRows=(queues,most,reserve=0)=>{
let open=queues;for(let index=0;index<most&&open.length>0;index++)open=open.filter(queue=>{let slot=queue[index];return slot&&(chosen.has(slot.entry)||tryLevel(slot,ROW,reserve))})},addDiffs=(queues,reserve=0)=>{
let sizes=new Map,search=8*(left-reserve);for(let slot of inTurns(queues)){let{entry}=slot;if(!entry.diff||!chosen.has(entry)||search<=0)continue;let size=entry.diff().reduce((sum,{text})=>sum+text.length,
0);size>=left-reserve||(sizes.set(slot,size),search-=size)}let bySize=(a,b)=>(sizes.get(a)??0)-(sizes.get(b)??0),sorted=queues.map(queue=>queue.filter(slot=>sizes.has(slot)).sort(bySize));for(let slot of inTurns(
sorted))tryLevel(slot,DIFF,reserve)},addFolds=reserve=>folds.flatMap(fold2=>{let queue=queueOf(fold2),first=queue.slice(0,fold2.sections.length),rows=first.reduce((sum,{entry,section})=>sum+sizeOf(write(
entry,section,ROW)),0);if(fold2.overhead+rows>left-reserve)return[];left-=fold2.overhead;for(let slot of first)tryLevel(slot,ROW);for(let slot of first){let{entry,section}=slot;entry.diff&&!section.minor&&
sizeOf(write(entry,section,DIFF))<=SMALL_DIFF&&tryLevel(slot,DIFF)}return[queue]}),addLists=slots=>{for(let slot of slots)hasList(slot.entry)&&chosen.get(slot.entry)?.level===ROW&&tryLevel(slot,MEMBERS)},
queuesBySection=sections.map(queuesOf),unfolded=inTurns(queuesBySection),signal=unfolded.filter(([first])=>first?.section.layout==="signal"),table=unfolded.filter(([first])=>first?.section.layout==="t\
able"),tenth=room/10;addRows(table,FIRST_ROWS,room-tenth),addRows(signal,FIRST_ROWS),addRows(unfolded,FIRST_ROWS),addRows(signal,1/0,table.length>0?tenth:0),table.length>0&&addLists(inTurns(signal)),addRows(
table,1/0);let folded=addFolds(Math.min(tenth,left/2)),all=[...unfolded,...folded],addDiffsWhere=(test,reserve=0)=>{for(let queues of[...queuesBySection,folded]){let wanted=queues.map(queue=>queue.filter(
({section})=>test(section)));addDiffs(wanted,reserve)}};return addRows(all,1/0,tenth),addLists([...queuesBySection.flatMap(inTurns),...inTurns(folded)]),addDiffsWhere(({minor})=>!minor),addRows(all,1/0),
addLists(inTurns(folded)),addDiffsWhere(({minor})=>minor===!0,room*.55),chosen}var ZERO_WIDTH_SPACE="\u200B";function neutralised(text){return(0,import_chunk_KBAWSQTE.visible)(text).replaceAll("<!--",
`<!${ZERO_WIDTH_SPACE}--`).replace(/`{16}(?=`)/g,`$&${ZERO_WIDTH_SPACE}`)}function ticksAround(text,fewest){return"`".repeat((text.match(/`+/g)??[]).reduce((most,run)=>Math.max(most,run.length+1),fewest))}
var PLAIN_WORD=/^[("']*(?:[\p{L}\p{N}]+(?:['’,-][\p{L}\p{N}]+)*|[·→…-])?[)"'%.,;:?!…]*$/u,REFERENCE=/\b(?:[\da-f]{7,}\b|gh-\d)/i;function prose(text){return text.split(/(?<!`)`([^`\n]+)`(?!`)/).
flatMap((part,index)=>index%2===1?[{code:part}]:part.split(/(\s+)/).flatMap(word=>{if(word.trim()==="")return[word&&" "];if(PLAIN_WORD.test(word)&&!REFERENCE.test(word)&&(0,import_chunk_KBAWSQTE.visible)(
word)===word)return[word];let[,open="",code=word,close=""]=/^(\((?=[^)]+$))?(.+?)([.,;:]?)$/s.exec(word)??[];return[open,{code},close]}))}function piecesOf(text){let pieces=[];for(let piece of text.flatMap(
part=>typeof part=="string"?prose(part):[part])){let last=pieces.at(-1);typeof piece=="object"&&typeof last=="object"&&pieces.push(" "),piece!==""&&pieces.push(piece)}return pieces}function codeOf(code){
return neutralised((0,import_chunk_KBAWSQTE.clip)(code,1e3)).replaceAll(`
`,"\\n")||" "}function inline(text,inTable=!1){return piecesOf(text).map(piece=>{if(typeof piece=="string")return piece;if("strong"in piece)return`**${piece.strong}**`;if(piece.isLink)return`<${piece.
code}>`;let code=codeOf(piece.short??piece.code),content=inTable?code.replaceAll("\\|",`\\${ZERO_WIDTH_SPACE}|`).replaceAll("|","\\|"):code,ticks=ticksAround(content,1),pad=/^[` ]|[` ]$/.test(content)?
" ":"";return`${ticks}${pad}${content}${pad}${ticks}`}).join("").trim().replace(/^(\d*)([-.)])/,"$1\\$2")}function html(text){return piecesOf(text).map(piece=>typeof piece=="string"?piece:"strong"in piece?
`<b>${piece.strong}</b>`:`<code>${codeOf(piece.code).replace(/[&<>]/g,character=>`&#${character.charCodeAt(0)};`)}</code>`).join("")}function fence(content,language){let text=neutralised(content),ticks=ticksAround(
text,3);return`${ticks}${language}
${text}
${ticks}`}function diffBlock(lines){return fence(lines.map(({sign,text})=>sign==="@"?`@@ ${text} @@`:`${sign} ${text}`).join(`
`),"diff")}function fold(summary,body){return`<details><summary>${summary}</summary>

${body}

</details>`}var LONGEST_MESSAGE=2e3,FEW_MEMBERS=6,FEW_LINES=12,OPEN_SETS=15;function shortened(message){return message.length>LONGEST_MESSAGE?`${(0,import_chunk_KBAWSQTE.clip)(message,LONGEST_MESSAGE-
500)} ${message.slice(-500)}`:message}function codeList(names){let codes=names.map(code=>[{code}]);return(0,import_chunk_KBAWSQTE.joined)(codes,", ")}function setNames(sets){return sets.length<=FEW_SETS?
codeList(sets):[...codeList(sets.slice(0,FEW_SETS-1)),` and ${sets.length-FEW_SETS+1} more sets`]}function namesOf(entry){let{sets=[],members=[],places,diff}=entry,list=()=>(0,import_chunk_KBAWSQTE.joined)(
listOf(entry)," \xB7 ");if(places)return{inLine:[],below:()=>[list()]};let allSets=()=>sets.length>FEW_SETS?[["In the sets ",...codeList(sets)]]:[];return members.length<=FEW_MEMBERS&&!diff?{inLine:list(),
below:allSets}:{inLine:diff?[]:[(0,import_chunk_KBAWSQTE.plural)(members.length,"object")],below:()=>[...allSets(),list()]}}function writeEntry(entry,section,level){let{sets=[],icon,cells,members,diff}=entry,
head=(0,import_chunk_KBAWSQTE.joined)([setNames(sets),entry.head]," \xB7 ");if(cells)return`| ${icon?`${icon} `:""}${[head,...cells].map(cell=>inline(cell,!0)).join(" | ")} |
`;let message=shortened(entry.message?.trim()??""),isBlock=message.includes(`
`),names=namesOf(entry),line=(0,import_chunk_KBAWSQTE.joined)([head,names.inLine,message&&!isBlock?[message]:[]],": "),lines=level===DIFF&&diff?diff():[],lists=level>=MEMBERS?names.below().map(text=>inline(
text)):[],body=[lines.length>0&&diffBlock(lines),...lists].filter(Boolean).join(`

`),isOpen=section.layout==="signal"&&diff!==void 0;if(body&&!isOpen&&!isBlock)return`
${fold(html(line),body)}

`;let listLabel=members?"Objects":"Where",more=isOpen&&lines.length<=FEW_LINES?body:body&&fold(diff?"Diff":listLabel,body),blocks=[isBlock&&fence(message,"text"),more].filter(Boolean);return`${line.length>
0?`- ${inline(line)}
`:""}${blocks.map(block=>`
${block}

`).join("")}`}function headerOf({columns}){return columns?`| ${columns.join(" | ")} |
${"| --- ".repeat(columns.length)}|
`:""}function withRestFolded(sets,write){if(sets.length<=OPEN_SETS+5)return write(sets);let rest=sets.slice(OPEN_SETS);return`${write(sets.slice(0,OPEN_SETS))}

${fold(`${rest.length} more sets`,write(rest))}`}function writeRows(section,written){if(written.length===0)return"";let write=rows=>(headerOf(section)+rows.join("")).trim();return section.layout==="ta\
ble"?withRestFolded(written,write):write(written)}function writeSection(section,chosen){let{title,icon,layout,entries,caption=[],advice=[]}=section,written=entries.flatMap(entry=>chosen.get(entry)?.text??
[]),missing=entries.length-written.length,body=[writeRows(section,written),missing>0&&`\u2026 and ${(0,import_chunk_KBAWSQTE.plural)(missing,"more","more")}, left out.`,inline(caption),advice.map(text=>`\
- ${inline(text)}`).join(`
`)].filter(Boolean).join(`

`);return layout==="folded"?fold(`${icon} <b>${title}</b> \xB7 ${entries.length}`,body):title?`#### ${icon} ${title}

${body}`:body}function writeDetails({set,changes,sections},chosen){let body=sections.map(section=>writeSection(section,chosen)).join(`

`);return fold(html([{code:set}," \xB7 ",...changes]),`<dl><dd>

${body}

</dd></dl>`)}function slackOf(sections){return sections.reduce((sum,section)=>sum+2*sizeOf(headerOf(section))+4,0)}function omissions(entries,chosen){let countBelow=(level,has)=>entries.filter(entry=>has(
entry)&&(chosen.get(entry)?.level??level)<level).length;return[[entries.length-chosen.size,"row"],[countBelow(DIFF,({diff})=>diff),"diff"],[countBelow(MEMBERS,hasList),"list of objects","lists of obje\
cts"],[entries.filter(({message=""})=>message.length>LONGEST_MESSAGE).length,"part of a long message","parts of long messages"]].flatMap(count=>count[0]>0?[(0,import_chunk_KBAWSQTE.plural)(...count)]:
[]).join(", ")}function markdown(report,options){let{limit,overflow,commit,runUrl}=options,{subject,verdict,facts,sections,details}=outlineOf(report),title=`### ${verdict.icon} ${inline([...subject,`:\
 ${verdict.headline}`])}`,footer=`---
${[commit&&`Commit [\`${commit.sha.slice(0,7)}\`](${commit.url})`,runUrl&&`[Run](${runUrl})`,`**${verdict.status}**`].filter(Boolean).join(" \xB7 ")}`,notice=omitted=>omitted&&`> \u2702\uFE0F Left out for space\
: ${omitted}. ${overflow}`,page=parts=>`${parts.filter(Boolean).join(`

`)}
`,entriesOf=part=>part.sections.flatMap(({entries:entries2})=>entries2),entries=[{sections},...details].flatMap(entriesOf),write=chosen=>{let omitted=omissions(entries,chosen),shown=details.filter(set=>entriesOf(
set).some(entry=>chosen.has(entry))),missing=details.length-shown.length,body=[...sections.map(section=>writeSection(section,chosen)),details.length>0?"#### \u{1F50D} Set by set":"",withRestFolded(shown.
map(set=>writeDetails(set,chosen)),part=>part.join(`

`)),missing>0?`\u2026 and the details of ${(0,import_chunk_KBAWSQTE.plural)(missing,"set")}, left out.`:""];return{text:page([title,inline(facts),...body,notice(omitted),footer]),complete:!omitted}},room=limit-
sizeOf(write(new Map).text)-250-(report.overall?slackOf(sections)+150:0),folds=details.map(set=>({sections:set.sections,overhead:sizeOf(writeDetails(set,new Map))+slackOf(set.sections)})),fallbacks=[page(
[title,notice("everything else"),footer]),page([title])],whole=write(fitEntries(sections,folds,room,writeEntry));return sizeOf(whole.text)<=limit?whole:{text:fallbacks.find(text=>sizeOf(text)<=limit)??
"",complete:!1}}function isContainerImage(path){let list=path.at(-3);return path.at(-1)==="image"&&typeof list=="string"&&/^(?:c|initC|ephemeralC)ontainers$/.test(list)}function withoutTags(value,path,repositories){
if(repositories.length===0)return value;if((0,import_chunk_ZENQ4PS4.isList)(value))return value.map((item,index)=>withoutTags(item,[...path,index],repositories));if((0,import_chunk_ZENQ4PS4.isMap)(value)){
let keys=Object.keys(value);return(0,import_chunk_ZENQ4PS4.mapOf)(keys,key=>withoutTags(value[key]??null,[...path,key],repositories))}if(typeof value!="string"||!isContainerImage(path))return value;let{
repository}=(0,import_chunk_KURAVAGM.splitImage)(value);return repositories.includes(repository)?repository:value}function isTagChange({path,before,after},repositories){return repositories.length===0||
before===void 0||after===void 0||(0,import_chunk_ZENQ4PS4.equal)(before,after)?!1:(0,import_chunk_ZENQ4PS4.equal)(withoutTags(before,path,repositories),withoutTags(after,path,repositories))}function withoutCommit(json,commit){
let short=commit.slice(0,7);if(!json.includes(short))return json;let[start="",...rest]=json.split(short),digits=commit.slice(7),tails=rest.map(text=>{let length=0;for(;length<digits.length&&text[length]===
digits[length];)length++;return text.slice(length)});return[start,...tails].join("\0")}function withoutCommits(json,commits){return commits.reduce(withoutCommit,json)}var TOKEN_LENGTH=16,NOUNS={create:"\
creation",recreate:"re-creation",delete:"deletion"},CHECKSUM_KEY=/checksum|hash(?![a-z])/i,HEX_DIGEST=/^[\da-f]{8,128}$/;function tokenOf(text){return(0,import_node_crypto2.hash)("sha256",text,"base64").
slice(0,TOKEN_LENGTH)}function combinedToken(texts){return tokenOf(texts.toSorted().join(`
`))}function objectToken(changes){return combinedToken(changes.map(({text})=>text))}function objectTokenWithAnyChecksum(changes){return combinedToken(changes.map(({text,anyChecksum})=>anyChecksum??text))}
function canonicalJson(value){if(!(0,import_chunk_ZENQ4PS4.isList)(value)&&!(0,import_chunk_ZENQ4PS4.isMap)(value))return JSON.stringify(value)??"";let members="",separator="";if((0,import_chunk_ZENQ4PS4.isList)(
value)){for(let item of value)members+=separator+canonicalJson(item),separator=",";return`[${members}]`}for(let key of Object.keys(value).sort())members+=`${separator}${JSON.stringify(key)}:${canonicalJson(
value[key])}`,separator=",";return`{${members}}`}var canonicalOfLarge=(0,import_chunk_MQUPS2NU.memoize)(value=>canonicalJson(value),{cache:new WeakMap});function stableKeyOf({id,randomName,source}){return(0,import_chunk_4JRP6GRT.keyOf)(
randomName?{...id,name:`${source?.file}:${source?.line}`}:id)}function hasHiddenRisk({action,needsReview}){return needsReview!==void 0&&action!=="delete"}function isChecksum({path,after}){let key=path.
at(-1);return typeof key!="string"||typeof after!="string"?!1:(0,import_chunk_FCRYXT6A.printPath)(path.slice(0,-1)).endsWith(".template.metadata.annotations")&&CHECKSUM_KEY.test(key)&&HEX_DIGEST.test(
after)}function boundJson({path,after=null,random,stable},{exact,repositories=[]}){if(random)return canonicalJson(exact&&stable!==void 0?["stable",withoutTags(stable,path,repositories)]:[]);let value=withoutTags(
after,path,repositories);return`[${(0,import_chunk_ZENQ4PS4.isList)(value)||(0,import_chunk_ZENQ4PS4.isMap)(value)?canonicalOfLarge(value):canonicalJson(value)}]`}function fieldText(key,field,format){
let place=[key,field.op,field.path].map(canonicalJson).join(",");return withoutCommits(`[${place},${boundJson(field,format)}]`,format.commits)}function tagChangesOf(object,{commits,repositories=[]}){return object.
fields.filter(field=>isTagChange(field,repositories)).map(field=>({type:"field",field,text:withoutCommits(canonicalJson([stableKeyOf(object),"tag",field.path]),commits),label:()=>`this change to \`${(0,import_chunk_FCRYXT6A.printPath)(
field.path)}\``}))}function changesOf2(object,format){let{exact,commits,repositories=[]}=format,{action,conflicts,needsReview=""}=object,key=stableKeyOf(object),textOf=(...parts)=>withoutCommits(canonicalJson(
[key,...parts]),commits),fields=object.fields.filter(field=>!field.admitted&&!isTagChange(field,repositories)).map(field=>({type:"field",field,text:fieldText(key,field,format),anyChecksum:isChecksum(field)?
textOf("checksum",field.path):void 0,label:()=>`this change to \`${(0,import_chunk_FCRYXT6A.printPath)(field.path)}\``})),risk={type:"risk",text:textOf("risk",needsReview),label:()=>"why this needs a \
review"},takeovers=conflicts.map(({path,manager,before=null})=>({type:"takeover",text:textOf("take",path,manager,...exact?[before]:[]),label:()=>`taking \`${(0,import_chunk_FCRYXT6A.printPath)(path)}\`\
 from \`${manager}\` at its present value`}));return[{type:"action",text:textOf(action),label:()=>`this ${NOUNS[action]??action}`},...fields,...exact&&hasHiddenRisk(object)?[risk]:[],...takeovers]}function planTokens({
objects}){return objects.filter(import_chunk_PYUUXM73.isChange).flatMap(object=>changesOf2(object,{exact:!0,commits:[]})).map(({text})=>tokenOf(text)).join("")}function planChecksum(file,texts=[]){let sets=(0,import_chunk_ZENQ4PS4.listAt)(
file,"sets").map(set=>[(0,import_chunk_ZENQ4PS4.get)(set,"name"),(0,import_chunk_ZENQ4PS4.get)(set,"namespace")]),subject=[(0,import_chunk_ZENQ4PS4.get)(file,"name"),(0,import_chunk_ZENQ4PS4.get)(file,
"environment"),sets,(0,import_chunk_ZENQ4PS4.get)(file,"review")],checksum=(0,import_node_crypto.createHash)("sha256"),cover=json=>checksum.update(json.replace(/[^ -~]+/g,""),"latin1");cover(JSON.stringify(
subject));for(let[index,object]of(0,import_chunk_ZENQ4PS4.listAt)(file,"objects").entries())(0,import_chunk_ZENQ4PS4.get)(object,"action")!=="unchanged"&&cover(texts[index]??JSON.stringify(object));return checksum.
digest("base64").slice(0,TOKEN_LENGTH)}0&&(module.exports={ADMISSION,HEALTHY,OUT_OF_DATE,TOKEN_LENGTH,WORKLOADS,canonicalJson,changesAnything,changesOf,combinedToken,describeState,diffArrays,diffChars,failed,findCondition,hasErrors,hasHiddenRisk,
healthOf,hookHealthOf,inline,isBehind,isCustomGroup,isDestroyed,isFoundation,isNotable,isOfTemplate,isTagChange,listOf,markdown,objectToken,objectTokenWithAnyChecksum,outlineOf,planChecksum,planTokens,
problemsOf,progressing,reportsIn,stableKeyOf,stagesOf,statusOfRun,statusOfSet,tagChangesOf,tierOf,tokenOf,urlsIn,warningsIn,withSetName,withoutCommits,yamlLines});
module.exports = { __esModule: true, ...module.exports };
